import { join } from "node:path";
import { readState } from "../core/files.ts";
import { isRunning } from "../core/running.ts";
import type { Session } from "../core/session.ts";

/** What all Roost processes on this machine have seen of one server definition. */
export interface Activity {
  calls: number;
  failures: number;
  /** Of the latest calls, oldest first. */
  latenciesMs: number[];
  lastCall?: string;
  /** The Roost processes that have it running. */
  runningIn: number[];
  /** Why it last failed to start or stopped by itself. The next good start clears it. */
  fault?: string;
}

export function activityFile(session: Session): string {
  return join(session.home, "mcp-activity.json");
}

/** By `Server.key`. It lags running sessions by up to a second. */
export function readActivity(session: Session): Map<string, Activity> {
  const stored = Object.entries(readState<Record<string, Activity>>(activityFile(session)) ?? {});
  return new Map(
    stored
      .filter(([, seen]) => Array.isArray(seen?.runningIn) && Array.isArray(seen.latenciesMs))
      .map(([key, seen]) => [key, { ...seen, runningIn: seen.runningIn.filter(isRunning) }]),
  );
}
