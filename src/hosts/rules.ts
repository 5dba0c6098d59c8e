import type { Session } from "../core/session.ts";
import { needsInstructionFile, standingText } from "../memory/standing.ts";
import type { Host } from "./host.ts";
import type { Connection } from "./state.ts";

/** The rules and resident summaries, if they are too long to reach this host whole through its hook. */
export function longRules(session: Session, host: Host, connection: Connection): string | undefined {
  if (!host.hooks || connection.needsPointer || !connection.parts.includes("memory")) return undefined;
  const text = standingText({ ...session, host: host.name });
  return needsInstructionFile(text, host.hooks.contextLimit) ? text : undefined;
}
