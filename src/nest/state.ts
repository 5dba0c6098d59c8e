import { readState } from "../core/files.ts";
import type { Session } from "../core/session.ts";
import type { Held } from "./guards.ts";
import { syncPath } from "./layout.ts";

export interface SyncState {
  /** The remote's last commit that this clone has merged. */
  agreed?: string;
  /** The last commit at which this clone had nothing left to push. It outlasts a change of remote. */
  pushed?: string;
  held?: Held[];
  /** The last round's failure, and when the failures began. */
  failure?: { message: string; cure?: string; since: number; unpushed: boolean };
  /** When the remote's history was found rewritten. */
  rewrittenAt?: number;
  /** The remote refuses refs outside its branches. */
  noQueue?: boolean;
}

export function stateFile(session: Session): string {
  return syncPath(session, "state.json");
}

export function readSyncState(session: Session): SyncState {
  const state = readState<SyncState>(stateFile(session));
  return typeof state === "object" && Array.isArray(state.held ?? []) ? state : {};
}
