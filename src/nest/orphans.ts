// Git may wait on a remote for ever, and after a SIGKILL of this process only another can end it.
import { spawn } from "node:child_process";
import type { Env } from "../core/session.ts";

/** Reads process groups, a list a line, and ends those of the last line once its input closes. */
const WATCH = 'while read line; do groups=$line; done; [ -z "$groups" ] || kill -s TERM -- $groups';

class Watcher {
  readonly #groups = new Set<number>();
  readonly #input: NodeJS.WritableStream;

  constructor(env: Env) {
    const shell = spawn("sh", ["-c", WATCH], { cwd: "/", env, detached: true, stdio: ["pipe", "ignore", "ignore"] });
    shell.on("error", () => {}).unref();
    this.#input = shell.stdin.on("error", () => {});
  }

  note(change: "add" | "delete", leader: number | undefined): void {
    if (leader) this.#groups[change](-leader);
    this.#input.write(`${[...this.#groups].join(" ")}\n`);
  }
}

let watcher: Watcher | undefined;

/** Ends the process groups that it is told of when this process ends. On Windows, Node's job object does that. */
export function orphanWatcher(env: Env): Watcher | undefined {
  if (process.platform !== "win32") watcher ??= new Watcher(env);
  return watcher;
}
