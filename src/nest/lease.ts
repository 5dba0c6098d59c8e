import { readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { errorCode, RoostError } from "../core/errors.ts";
import { ageOf, ifPresent } from "../core/files.ts";
import { isRunning } from "../core/running.ts";

const HEARTBEAT_MS = 500;
const STALE_MS = 8000;

/** The role of whoever holds a lease, unless they have died or been stopped. */
export function holderOf(file: string): string | undefined {
  const text = ifPresent(() => readFileSync(file, "utf8"));
  if (text === undefined) return undefined;
  const [pid, role = ""] = text.split(" ");
  // It is empty for a moment while it is made, or for good if the disk was full.
  const live = (ageOf(file) ?? STALE_MS) < (text ? STALE_MS : HEARTBEAT_MS) && (!pid || isRunning(Number(pid)));
  return live ? role : undefined;
}

/**
 * A lock that can be taken away, from a holder that died, was stopped, or must give way. The holder calls `check`
 * before each step, and so does no more once it wakes. proper-lockfile cannot tell a holder that at once.
 */
export class Lease {
  readonly #file: string;
  readonly #token: string;
  readonly #lost = new AbortController();
  readonly #heartbeat: NodeJS.Timeout;
  readonly signal = this.#lost.signal;

  private constructor(file: string, token: string) {
    this.#file = file;
    this.#token = token;
    this.#heartbeat = setInterval(() => {
      try {
        this.check();
      } catch (error) {
        this.#lost.abort(error);
      }
    }, HEARTBEAT_MS).unref();
  }

  /** Undefined if it is held, unless by the role `displacing`. */
  static take(file: string, role: string, displacing?: string): Lease | undefined {
    const token = `${process.pid} ${role} ${Math.random()}`;
    for (let tries = 0; tries < 2; tries++) {
      try {
        writeFileSync(file, token, { flag: "wx" });
        return new Lease(file, token);
      } catch (error) {
        if (errorCode(error) !== "EEXIST") throw error;
      }
      const holder = holderOf(file);
      if (holder !== undefined && holder !== displacing) break;
      rmSync(file, { force: true });
    }
    return undefined;
  }

  get held(): boolean {
    return ifPresent(() => readFileSync(this.#file, "utf8")) === this.#token;
  }

  /** Renews the lease, or throws if it is lost. */
  check(): void {
    if (!this.held) throw new RoostError("displaced", "Another Roost process took over this sync.", "Try again.");
    utimesSync(this.#file, new Date(), new Date());
  }

  release(): void {
    clearInterval(this.#heartbeat);
    if (this.held) rmSync(this.#file, { force: true });
  }
}
