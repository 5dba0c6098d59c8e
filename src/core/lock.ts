import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { lock } from "proper-lockfile";
import { errorCode, RoostError } from "./errors.ts";

/** Runs a short read-change-write of `file` while no other Roost process does. A dead holder is waited out. */
export async function withLock<T>(file: string, work: () => T | Promise<T>): Promise<T> {
  mkdirSync(dirname(file), { recursive: true });
  const release = await lock(file, {
    realpath: false,
    stale: 5000,
    retries: { retries: 300, minTimeout: 5, maxTimeout: 50, randomize: true },
    onCompromised: () => {},
  }).catch((error: unknown) => {
    if (errorCode(error) !== "ELOCKED") throw error;
    throw new RoostError("locked", `Another Roost process is still changing ${file}.`, "Try again in a moment.");
  });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
