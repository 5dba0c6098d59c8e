import type { Session } from "../core/session.ts";
import { isLocal } from "../nest/local-projects.ts";
import { projectOf } from "../nest/project.ts";
import { ensureWritable } from "../nest/writable.ts";
import { addNotes } from "./add.ts";
import { mayEchoContext } from "./context/frame.ts";
import { arrivalsOf } from "./context/visit.ts";
import { followCheckout } from "./follow.ts";
import type { MemoryFile } from "./layout.ts";
import { claimsOf, Ledger } from "./ledger.ts";
import { type Note, notesIn, readMemory } from "./note.ts";
import { ownFile } from "./places.ts";
import { standingText } from "./standing.ts";
import { lastView, type View, viewOf } from "./view.ts";
import { checked, linesOf, newId, timeAfter, today } from "./writing.ts";

export interface NewNote {
  text: string;
  key?: string;
  pin?: boolean;
  global?: boolean;
}

export interface Remembered {
  /** Absent when the text only repeated the context. */
  ref?: string;
  /** False when memory held it already. */
  saved: boolean;
  project?: string;
  local?: boolean;
  /** Lines that were left out because they repeat the context. */
  echoed?: number;
  /** The higher layer's note that has this key, and so still holds. */
  outrankedBy?: string;
}

type Wanted = Pick<Note, "text" | "project" | "key" | "pin" | "author">;

/** The same words from another agent are its own finding, which distillation counts, so they are no twin. */
function twinIn(view: View | undefined, wanted: Wanted): Note | undefined {
  // Letter case counts here: the note may be correcting a name.
  const words = (text: string) => text.replace(/\s+/g, " ").replace(/[.。]$/, "");
  const covers = (note: Note) =>
    (note.layer !== "private" || note.author === wanted.author) &&
    (!note.project || note.project === wanted.project) &&
    (!wanted.key || (note.key === wanted.key && note.project === wanted.project)) &&
    (!wanted.pin || note.pin) &&
    Math.abs(note.text.length - wanted.text.length) < 16 &&
    words(note.text) === words(wanted.text);
  return view && Object.values(view.groups).flat().find(covers);
}

function notesWithKey(target: MemoryFile, text: string): Note[] {
  return notesIn(target, text.match(/^- .* key=.*\n/gm)?.join("") ?? "");
}

/** Who holds a key. A server looks at the nest again only when something has arrived, and adds its agent's latest notes. */
function ledgerFor(session: Session, key: string, project: string | undefined, latest: Note[]): Ledger {
  const looked = session.scope.once(ledgerFor, () => ({ at: "" }));
  const at = `${project} ${arrivalsOf(session)}`;
  const view = (looked.at === at && lastView(session, project)) || viewOf(session, project);
  looked.at = at;
  const claims = [...Object.values(view.claims), latest.flatMap(claimsOf)];
  return new Ledger(
    claims.flatMap((made) => made.filter((claim) => claim.key === key)),
    project,
  );
}

/** The usual note costs one append, whatever the nest's size: the rest of the nest is read only upon a suspicion. */
export async function remember(session: Session, note: NewNote): Promise<Remembered> {
  let text = checked(note.text, "note");
  const key = note.key === undefined || !note.key.trim() ? undefined : checked(note.key, "key", 100).toLowerCase();
  ensureWritable(session);
  await followCheckout(session);
  const here = projectOf(session)?.id;
  const project = note.global ? undefined : here;
  const target = ownFile(session, isLocal(session, project));
  const result: Remembered = { saved: false, project, local: target.local };

  if (!key && !note.pin && (mayEchoContext(text) || standingText(session).includes(text))) {
    const { withoutEchoes } = await import("./context/echoes.ts");
    ({ text, echoed: result.echoed } = withoutEchoes(session, text));
    if (!text) return result;
  }

  const own = readMemory(target.file) ?? "";
  const wanted = { text, project, key, pin: note.pin, author: target.author };
  const suspect = own.includes(` ${text.split("\n", 1)[0]}`) || twinIn(lastView(session, here), wanted);
  const twin = suspect ? twinIn(viewOf(session, here), wanted) : undefined;
  if (twin) return { ...result, ref: `memory:${twin.id}` };

  const ledger = key ? ledgerFor(session, key, here, notesWithKey(target, own)) : undefined;
  const last = ledger?.holderOf({ key, project, layer: "private" })?.at;
  const draft = { id: newId(), text, date: today(), at: timeAfter(last), project, key, pin: note.pin };
  await addNotes(session, target, linesOf(draft));
  const above = ledger?.above({ ...draft, layer: "private" })[0];
  return { ...result, saved: true, ref: `memory:${draft.id}`, outrankedBy: above && `memory:${above.id}` };
}
