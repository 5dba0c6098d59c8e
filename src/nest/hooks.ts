import { writeFileSync } from "node:fs";
import { isInside } from "../core/files.ts";
import type { HookHandler, Hooks } from "../core/hook.ts";
import type { Session } from "../core/session.ts";
import { syncPath } from "./layout.ts";
import { ageOf } from "./lease.ts";
import { readSyncState } from "./state.ts";

const DAY_MS = 24 * 3600 * 1000;

/** Once a day, while pushes have been failing for a day or more. */
function failureNotice(session: Session): string | undefined {
  const { failure } = readSyncState(session);
  const told = syncPath(session, "told");
  if (!failure?.unpushed || Date.now() - failure.since < DAY_MS || (ageOf(told) ?? DAY_MS) < DAY_MS) return undefined;
  writeFileSync(told, String(Date.now()));
  const since = new Date(failure.since).toISOString().slice(0, 10);
  return `Roost has not been able to push since ${since}: ${failure.message} Run \`roost status\`.`;
}

const noticeEdits: HookHandler = async (_, session) => {
  (await import("./schedule.ts")).noticeEdits(session);
  return undefined;
};

export const hooks: Hooks = {
  async "session-start"(input, session) {
    await noticeEdits(input, session);
    return { notice: failureNotice(session) };
  },
  async prompt(_, session) {
    (await import("./schedule.ts")).fetchIfOlder(session, 30_000);
    return { notice: failureNotice(session) };
  },
  async "post-tool"({ tool }, session) {
    if (tool?.writes.some((path) => isInside(session.nest, path))) (await import("./schedule.ts")).requestSync(session);
    return undefined;
  },
  stop: noticeEdits,
  "session-end": noticeEdits,
};
