import { stampOf } from "../../core/files.ts";
import type { Session } from "../../core/session.ts";
import { answersFile } from "../../memory/distill/proposal.ts";
import { memoryFiles } from "../../memory/layout.ts";

/** What is worked out from every note is worked out again only when a memory file has changed. */
export function fromAllNotes<T>(session: Session, work: (session: Session) => T): T {
  const files = [answersFile(session), ...memoryFiles(session).map(({ file }) => file)];
  const stamp = files.map((file) => `${file} ${stampOf(file)}`).join();
  const known = session.shared.once(work, (): { last?: { stamp: string; value: T } } => ({}));
  if (known.last?.stamp !== stamp) known.last = { stamp, value: work(session) };
  return known.last.value;
}
