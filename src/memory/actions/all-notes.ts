import { stampOf } from "../../core/files.ts";
import type { Session } from "../../core/session.ts";
import { projectOf } from "../../nest/project.ts";
import { catalogOf, counts } from "../catalog.ts";
import { memoryFiles } from "../layout.ts";
import { newestFirst } from "../note.ts";

/** What is worked out from every note is worked out again only when a memory file, or one of `alsoReads`, has changed. */
export function fromAllNotes<T>(session: Session, work: (session: Session) => T, alsoReads: string[] = []): T {
  const files = [...alsoReads, ...memoryFiles(session).map(({ file }) => file)];
  // Which notes count depends on the project that they are seen from.
  const stamp = `${projectOf(session)?.id} ${files.map((file) => `${file} ${stampOf(file)}`)}`;
  const known = session.shared.once(work, (): { last?: { stamp: string; value: T } } => ({}));
  if (known.last?.stamp !== stamp) {
    const value = work(session);
    known.last = { stamp, value };
    if (value instanceof Promise) value.catch(() => (known.last = undefined));
  }
  return known.last.value;
}

const sorted = (session: Session) => catalogOf(session).notes.filter(counts).sort(newestFirst);

/** Every copy of the notes that count, the newest first. */
export const currentNotes = (session: Session) => fromAllNotes(session, sorted);
