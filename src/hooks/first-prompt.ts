import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { removeOlder } from "../core/files.ts";
import type { HookEvent, HookInput } from "../core/hook.ts";
import type { Session } from "../core/session.ts";

const KEPT_MS = 14 * 24 * 3600 * 1000;

function leaveMark(mark: string): void {
  const folder = dirname(mark);
  mkdirSync(folder, { recursive: true });
  removeOlder(folder, KEPT_MS);
  writeFileSync(mark, "");
}

/**
 * For hosts where the context can come only with a prompt: a session's first prompt stands for its start, and so does
 * the first after a compaction. Gives the event whose handlers should run, if any.
 */
export function eventFor(session: Session, input: HookInput, compacted: boolean): HookEvent | undefined {
  const { event, sessionId } = input;
  const mark = join(session.home, "hosts", "sessions", `${session.host}-${sessionId.replace(/\W/g, "_").slice(-120)}`);
  if (compacted || event === "session-end") rmSync(mark, { force: true });
  if (compacted) return undefined;
  if (event !== "session-start" && (event !== "prompt" || existsSync(mark))) return event;
  try {
    if (existsSync(session.home)) leaveMark(mark);
  } catch {
    // On a full disk the context comes with every prompt, which is better than with none.
  }
  return "session-start";
}
