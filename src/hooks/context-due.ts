import { closeSync, existsSync, fstatSync, mkdirSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { quietly } from "../core/errors.ts";
import { readState, removeOlder } from "../core/files.ts";
import type { HookInput } from "../core/hook.ts";
import type { Session } from "../core/session.ts";
import type { Dialect, Payload } from "../hosts/host.ts";

const KEPT_MS = 14 * 24 * 3600 * 1000;

/** What is known of one session's context. */
interface Mark {
  /** A compaction has dropped it. */
  lost?: boolean;
  /** How much of the transcript has been looked through for a compaction, in bytes. */
  read?: number;
}

function markFile(session: Session, { sessionId }: HookInput): string {
  return join(session.home, "hosts", "sessions", `${session.host}-${sessionId.replace(/\W/g, "_").slice(-120)}`);
}

/** On a full disk the context comes with every prompt, which is better than with none. */
function leaveMark(session: Session, input: HookInput, mark: Mark): void {
  if (!existsSync(session.home)) return;
  const file = markFile(session, input);
  quietly(() => {
    mkdirSync(dirname(file), { recursive: true });
    if (!existsSync(file)) removeOlder(dirname(file), KEPT_MS);
    writeFileSync(file, JSON.stringify(mark));
  });
}

export function noteCompaction(session: Session, input: HookInput): void {
  leaveMark(session, input, { lost: true });
}

/** Reads only what is new, since a day's transcript runs to many megabytes. */
function lookFor(trace: string | undefined, transcript: unknown, from = 0): { found: boolean; read?: number } {
  if (!trace || typeof transcript !== "string" || !existsSync(transcript)) return { found: false };
  const file = openSync(transcript, "r");
  const { size } = fstatSync(file);
  const added = Buffer.alloc(Math.max(size - from, 0));
  readSync(file, added, { position: from });
  closeSync(file);
  return { found: added.includes(trace), read: size };
}

/** Whether this event must bring the context, in a host that cannot give it at the start or at a compaction. */
export function isContextDue(session: Session, dialect: Dialect, input: HookInput, payload: Payload): boolean {
  const { event } = input;
  const { compaction, events } = dialect;
  const startsAtPrompt = !events["session-start"]?.length;
  if (!startsAtPrompt && !compaction) return false;
  if (event === "session-end") rmSync(markFile(session, input), { force: true });
  if (event !== "prompt" && !(event === "post-tool" && compaction && !dialect.muteAfterTool)) return false;

  const mark = readState<Mark>(markFile(session, input));
  if (!mark && event !== "prompt") return false;
  const { found, read } = lookFor(compaction?.trace, payload.transcript_path, mark?.read);
  const due = mark ? mark.lost === true || found : startsAtPrompt;
  if (due || read !== mark?.read) leaveMark(session, input, { read });
  return due;
}
