import { type Action, perform } from "../core/action.ts";
import type { Session } from "../core/session.ts";
import { noticeEdits } from "../nest/schedule.ts";
import { tellFeatures } from "./features.ts";

/** These sync by themselves. */
const SYNCING = ["init", "sync", "encrypt", "mcp", "serve"];
/** Only these can change what hosts are given, and the rest should not wait for the check. */
const AFFECTS_HOSTS = /^(skill|plugin|learn|distill|import)\b/;

/** Runs a person's command, and with it what no daemon does: syncing direct edits, and keeping hosts in step. */
export async function performWithUpkeep(action: Action, input: object, session: Session): Promise<unknown> {
  const dryRun = "dryRun" in input && input.dryRun === true;
  try {
    const result = await perform(action, input, session);
    if (!action.readOnly && !dryRun && AFFECTS_HOSTS.test(action.name)) await tellFeatures(session, "afterChange");
    return result;
  } finally {
    if (!dryRun && !SYNCING.includes(action.name)) noticeEdits(session);
  }
}
