import type { Session } from "../core/session.ts";
import { writeAtomic } from "../core/write.ts";
import { identityOf } from "../nest/identity.ts";
import { isLocal, localMark } from "../nest/local-projects.ts";
import { requestSync } from "../nest/schedule.ts";
import { handoffFile, projectLabel } from "./handoff.ts";
import { localTree, memoryFiles } from "./layout.ts";
import { notesIn, readMemory, readNotes } from "./note.ts";
import { moveHandoff, withdraw } from "./withdraw.ts";
import { linesIn, rewriteMemory, spliced } from "./writing.ts";

function relabel(session: Session, from: string, to: string): void {
  const { machine } = identityOf(session);
  const roots = [session.nest, localTree(session)];
  const handoffs = roots.map((root) => handoffFile(root, from));
  for (const source of memoryFiles(session)) {
    const { layer, author, file } = source;
    if (layer === "project")
      rewriteMemory(session, file, (text) => text.replace(projectLabel(from), () => projectLabel(to)));
    const isOurs = layer === "shared" || author?.startsWith(`${machine}/`);
    if (!isOurs || !readNotes(source).some(({ project }) => project === from)) continue;
    rewriteMemory(session, file, (text) => {
      const notes = notesIn(source, text).filter(({ project }) => project === from);
      return spliced(text, notes, (note) => linesIn(source, { ...note, project: to }));
    });
  }
  for (const [at, root] of roots.entries()) {
    const [file = "", next] = [handoffs[at], handoffFile(root, to)];
    if (file !== next && readMemory(file)?.includes(projectLabel(to))) moveHandoff(session, file, next);
  }
}

/**
 * A local project stays local under its new id. Notes follow only from a folder's name: a remote that was replaced,
 * as by a fork, is still the project of other checkouts.
 */
export async function carryOver(session: Session, from: string, to: string): Promise<void> {
  if (isLocal(session, from)) writeAtomic(localMark(session, to), "");
  if (!from.includes("/")) relabel(session, from, to);
  await withdraw(session);
  requestSync(session);
}
