import { writeFileSync } from "node:fs";
import { ageOf } from "../core/files.ts";
import type { Session } from "../core/session.ts";
import { syncPath } from "./layout.ts";
import { readSyncState } from "./state.ts";
import { readBytes } from "./swap.ts";

const DAY_MS = 24 * 3600 * 1000;

/** What only the person can mend: a day of failed pushes, or a file held back. Given when it is new, and then daily. */
export function syncNotice(session: Session): string | undefined {
  const { failure, held: [held] = [] } = readSyncState(session);
  const failing = failure?.unpushed && Date.now() - failure.since >= DAY_MS ? failure : undefined;
  if (!failing && !held) return undefined;
  const told = syncPath(session, "told");
  const about = `${failing?.since} ${held?.path}`;
  if (String(readBytes(told)) === about && (ageOf(told) ?? DAY_MS) < DAY_MS) return undefined;
  writeFileSync(told, about);
  const trouble = failing
    ? `has not been able to push since ${new Date(failing.since).toISOString().slice(0, 10)}: ${failing.message}`
    : `is not syncing ${held?.path}${held?.why === "deletion" ? ":" : ", which"} ${held?.message}`;
  return `Roost ${trouble} Run \`roost status\`.`;
}
