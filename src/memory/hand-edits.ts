// A revised copy of a note leaves the original line in its author's file, where an editor can still change it. The copy
// records that line as it saw it, so whoever reads the files can tell that the line has since had the later word.
import { resembles } from "../nest/notes.ts";
import { isHash, markOf, type Note } from "./note.ts";

export interface HandEdit {
  copy: Note;
  /** What the original has become. Absent if it was deleted. */
  line?: Note;
}

const MAX_LOOKALIKES = 16;

const isWithAuthor = ({ path, author }: Note) => path.startsWith(`agents/${author}/`);

/** A note without an id gets another when it is edited, so only its looks say which one it became. */
function lookalikes(copy: Note, notes: Note[]): Note[] {
  if (!isHash(copy.id)) return [];
  const mayBe = ({ id, author, revised }: Note) => author === copy.author && !revised && id !== copy.id && isHash(id);
  return notes.filter((note) => mayBe(note) && resembles(copy.text, note.text));
}

/** The `over` of a new copy, given the copies that stay as they are. */
export function overOf(copy: Note, staying: Note[], notes: Note[]): string[] | undefined {
  const originals = staying.filter(isWithAuthor).map(markOf);
  const others = lookalikes(copy, notes).map(({ id }) => id);
  return originals.length > 0 ? [...new Set([...originals, ...others.slice(0, MAX_LOOKALIKES)])] : undefined;
}

function editOf(copy: Note, versions: Note[], notes: Note[]): HandEdit | undefined {
  const over = copy.over ?? [];
  const originals = versions.filter((note) => isWithAuthor(note) && (note.revised ?? "") < (copy.revised ?? ""));
  const wasSeen = ({ revised }: Note) => over.some((mark) => mark.split("@")[1] === revised);
  const line = originals.findLast((note) => wasSeen(note) && !over.includes(markOf(note)));
  if (line) return { copy, line };
  if (originals.length > 0 || isWithAuthor(copy)) return undefined;
  const [heir, rival] = lookalikes(copy, notes).filter(({ id }) => !over.includes(id));
  return { copy, line: rival ? undefined : heir };
}

/** The hand edits among these notes, and the notes that are enough to find them again. */
export function handEditsIn(notes: Note[]): { edits: HandEdit[]; involved: Note[] } {
  const copies = notes.filter(({ over, revised }) => over && revised);
  if (copies.length === 0) return { edits: [], involved: [] };
  const versions = new Map(copies.map(({ id }) => [id, [] as Note[]]));
  for (const note of notes) if (note.layer === "private") versions.get(note.id)?.push(note);
  const edits = copies.flatMap((copy) => editOf(copy, versions.get(copy.id) ?? [], notes) ?? []);
  return {
    edits,
    involved: [...new Set([...[...versions.values()].flat(), ...edits.flatMap(({ line }) => line ?? [])])],
  };
}
