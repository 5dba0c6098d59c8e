import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout } from "node:timers/promises";
import { lock } from "proper-lockfile";
import { errorCode, RoostError } from "./errors.ts";

const TRIES = 400;

/** The library's own retries would also wait out a full or read-only disk. */
async function acquire(file: string): Promise<() => Promise<void>> {
  for (let tries = 1; tries <= TRIES; tries++) {
    try {
      return await lock(file, { realpath: false, stale: 5000, onCompromised: () => {} });
    } catch (error) {
      if (errorCode(error) !== "ELOCKED") throw error;
      await setTimeout(Math.min(tries * 5, 50) * (0.5 + Math.random()));
    }
  }
  throw new RoostError("locked", `Another Roost process is still changing ${file}.`, "Try again in a moment.");
}

/** Runs a short read-change-write of `file` while no other Roost process does. A dead holder is waited out. */
export async function withLock<T>(file: string, work: () => T | Promise<T>): Promise<T> {
  mkdirSync(dirname(file), { recursive: true });
  const release = await acquire(file);
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
