import { type ChildProcess, type ChildProcessWithoutNullStreams, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import spawnAnywhere from "cross-spawn";
import type { Launch } from "../config/server.ts";

export type StdioLaunch = Extract<Launch, { type: "stdio" }>;

const EOF_GRACE_MS = 300;
const TERM_GRACE_MS = 1500;

/** Its stdin closes however Roost ends, SIGKILL included, and it then ends the server's process group. */
function watchOver(group: number): ChildProcess {
  const script = `read _; kill -TERM -${group} && sleep 1 && kill -KILL -${group}`;
  const watchdog = spawn(script, { shell: true, detached: true, cwd: "/", stdio: ["pipe", "ignore", "ignore"] });
  return watchdog.on("error", () => {});
}

/** Whether the group still had a process to take the signal. */
function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

export interface ProcessTree {
  child: ChildProcessWithoutNullStreams;
  /** Ends the server and all that it started: by closing stdin, then by SIGTERM, then by SIGKILL. */
  stop(): Promise<void>;
}

export function startTree({ command, args, env, cwd }: StdioLaunch, platform: NodeJS.Platform): ProcessTree {
  const windows = platform === "win32";
  // cross-spawn finds `.cmd` shims, and quotes their arguments for cmd.exe.
  const options = { env, cwd, detached: !windows, windowsHide: true };
  const child = spawnAnywhere(command, args, options) as ChildProcessWithoutNullStreams;
  const { pid } = child;
  const watchdog = pid && !windows ? watchOver(pid) : undefined;
  const running = () => child.exitCode === null && child.signalCode === null;

  async function stop(): Promise<void> {
    if (!pid) return;
    child.stdin.end();
    if (running()) await once(child, "exit", { signal: AbortSignal.timeout(EOF_GRACE_MS) }).catch(() => {});
    if (windows) {
      const flags = ["/pid", String(pid), "/t", "/f"];
      if (running()) await new Promise((done) => execFile("taskkill", flags, { windowsHide: true }, done));
      return;
    }
    signalGroup(pid, "SIGTERM");
    for (let waited = 0; waited < TERM_GRACE_MS && signalGroup(pid, 0); waited += 15) await delay(15);
    signalGroup(pid, "SIGKILL");
    watchdog?.kill("SIGKILL");
  }

  let stopping: Promise<void> | undefined;
  return { child, stop: () => (stopping ??= stop()) };
}
