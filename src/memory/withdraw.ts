// Takes a local project's earlier notes out of the nest. Each is written to the local tree before it is removed, so a
// kill leaves it in both, and the next run finishes the move.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Session } from "../core/session.ts";
import { identityOf } from "../nest/identity.ts";
import { requestSync } from "../nest/schedule.ts";
import { readBytes, replaceIf } from "../nest/swap.ts";
import { addNotes } from "./add.ts";
import { handoffFile } from "./handoff.ts";
import { localTree, type MemoryFile, markdownBelow, memoryFile, memoryFiles } from "./layout.ts";
import { notesIn, readMemory, readNotes } from "./note.ts";
import { isLocal, localMarks } from "./places.ts";
import { linesOf, rewriteMemory, spliced } from "./writing.ts";

/** Moves the handoffs, and the notes of this machine's agents, whose number it returns. Other machines move their own. */
export async function withdraw(session: Session): Promise<number> {
  if (!existsSync(localMarks(session))) return 0;
  const files = memoryFiles(session);
  for (const source of files.filter(({ layer, local }) => layer === "project" && !local)) {
    const project = readNotes(source)[0]?.project;
    if (project && isLocal(session, project)) withdrawHandoff(session, project);
  }
  const { machine } = identityOf(session);
  const own = files.filter(({ author }) => author?.startsWith(`${machine}/`));
  const version = ({ id, revised }: { id: string; revised?: string }) => `${id} ${revised}`;
  const held = new Set(own.flatMap((source) => (source.local ? readNotes(source).map(version) : [])));
  const verdicts = new Map<string | undefined, boolean>();
  const leaves = (project?: string) =>
    verdicts.get(project) ?? verdicts.set(project, isLocal(session, project)).get(project);
  let moved = 0;
  for (const source of own.filter(({ local }) => !local)) {
    // A marker holds no text, and has to go on hiding its note on other machines.
    const leaving = readNotes(source).filter(({ project, forgets }) => !forgets && leaves(project));
    if (leaving.length === 0) continue;
    const lines = leaving
      .filter((note) => !held.has(version(note)))
      .map((note) => linesOf({ ...note, by: note.author === source.author ? undefined : note.author }));
    const target = memoryFile(session, `agents/${source.author}/memory.md`, true) as MemoryFile;
    if (lines.length > 0) await addNotes(session, target, lines.join(""));
    const copied = new Set(leaving.map(version));
    rewriteMemory(session, source.file, (text) =>
      spliced(
        text,
        notesIn(source, text).filter((note) => copied.has(version(note))),
      ),
    );
    moved += leaving.length;
    requestSync(session);
  }
  return moved;
}

/** Moves the project's file and its topics. Text that is local already stays, above what arrives. */
export function withdrawHandoff(session: Session, project: string): void {
  const [from, to] = [handoffFile(session.nest, project), handoffFile(localTree(session), project)];
  const topicsOf = (file: string) => file.replace(/\.md$/i, "");
  const move = (source: string, target: string) => {
    const bytes = readBytes(source);
    if (!bytes) return;
    const text = readMemory(source, bytes) ?? "";
    rewriteMemory(session, target, (old) => (old.includes(text) ? old : `${old && `${old}\n`}${text}`));
    replaceIf(session, source, bytes, undefined);
  };
  for (const path of markdownBelow(topicsOf(from))) move(join(topicsOf(from), path), join(topicsOf(to), path));
  move(from, to);
  requestSync(session);
}
