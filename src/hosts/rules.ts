import { readFileSync } from "node:fs";
import { ifPresent } from "../core/files.ts";
import type { Session } from "../core/session.ts";
import { needsInstructionFile, standingText } from "../memory/standing.ts";
import type { Host } from "./host.ts";
import { type Connection, layoutOf } from "./state.ts";

/** The rules and resident summaries, if they are too long to reach this host whole through its hook. */
export function longRules(session: Session, host: Host, connection: Connection): string | undefined {
  if (!host.hooks || connection.needsPointer || !connection.parts.includes("memory")) return undefined;
  const text = standingText({ ...session, host: host.name });
  return needsInstructionFile(text, host.hooks.contextLimit) ? text : undefined;
}

/** Whether the host's instruction file holds them as they are now, for its own sake or for a host that shares it. */
export function areRulesInFile(session: Session, host: Host, connection: Connection): boolean {
  const { instructions } = layoutOf(session, host, connection);
  const text = instructions && ifPresent(() => readFileSync(instructions, "utf8"));
  if (!text?.includes("<!-- roost:begin -->")) return false;
  const rules = standingText(session);
  return rules !== "" && ["\n\n", "\n<!--"].some((end) => text.replaceAll("\r\n", "\n").includes(rules + end));
}
