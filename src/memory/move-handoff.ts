import { basename, join } from "node:path";
import type { Session } from "../core/session.ts";
import { requestSync } from "../nest/schedule.ts";
import { readBytes, replaceIf } from "../nest/swap.ts";
import { type MemoryFile, markdownBelow } from "./layout.ts";
import { readMemory } from "./note.ts";
import { rewriteMemory } from "./writing.ts";

const topicsOf = (file: string) => file.replace(/\.md$/i, "");

/** Text that is there already stays, above what arrives. */
export function addText(session: Session, file: string, text: string): void {
  rewriteMemory(session, file, (old) => (old.includes(text) ? old : `${old && `${old}\n`}${text}`));
}

function move(session: Session, from: string, to: string): void {
  const bytes = readBytes(from);
  if (!bytes || from === to) return;
  addText(session, to, readMemory(from, bytes) ?? "");
  replaceIf(session, from, bytes, undefined);
  requestSync(session);
}

/** Moves a project's file and its topics. */
export function moveHandoff(session: Session, from: string, to: string): void {
  for (const path of markdownBelow(topicsOf(from))) move(session, join(topicsOf(from), path), join(topicsOf(to), path));
  move(session, from, to);
}

/** Puts a file under `projects/` with the handoff in `to`: into it, or if it is a topic, among its topics. */
export function joinHandoff(session: Session, { path, file }: MemoryFile, to: string): void {
  if (path.split("/").length === 2) moveHandoff(session, file, to);
  else move(session, file, join(topicsOf(to), basename(file)));
}
