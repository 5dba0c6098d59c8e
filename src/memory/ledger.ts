import type { HandEdit } from "./hand-edits.ts";
import { LAYERS, type Layer } from "./layout.ts";
import type { Note } from "./note.ts";

/** What one note says about others: that it holds a key, or that earlier versions of its id no longer count. */
export interface Claim {
  kind: "key" | "revise" | "forget";
  id: string;
  at: string;
  layer: Layer;
  key?: string;
  project?: string;
  /** Of a key's holder, and that version's `revised`: the next value takes over the pin. */
  pin?: boolean;
  revised?: string;
}

/**
 * `outranked` is newer than the higher layer's note with its key, so the person may want to look. `lost` is a copy whose
 * original was deleted.
 */
export type NoteState = "live" | "forgotten" | "replaced" | "outranked" | "lost";

export type Judged = Pick<Note, "id" | "at" | "layer" | "key" | "project" | "revised">;

export function claimsOf({ id, at, layer, key, project, pin, revised, forgets }: Note): Claim[] {
  const claims: Claim[] = [];
  // A marker goes on holding its note's key, so that forgetting the newest value does not bring back a stale one.
  if (key) claims.push({ kind: "key", id: forgets ?? id, at, layer, key, project, pin, revised });
  if (revised) claims.push({ kind: forgets ? "forget" : "revise", id: forgets ?? id, at: revised, layer });
  return claims;
}

const rank = ({ layer }: { layer: Layer }) => LAYERS.indexOf(layer);
type Stamped = Pick<Judged, "at" | "id" | "revised">;
function newer(a: Stamped, b: Stamped): boolean {
  if (a.at !== b.at) return a.at > b.at;
  return a.id === b.id ? (a.revised ?? "") > (b.revised ?? "") : a.id > b.id;
}
const isVersion = (a: Stamped, b: Stamped) => a.id === b.id && a.revised === b.revised;

/** Decides which notes count, as seen from one project. Every machine reaches the same answer from the same files. */
export class Ledger {
  readonly #project: string | undefined;
  readonly #versions = new Map<string, Claim>();
  /** By key and then by project, the newest claim of each layer. */
  readonly #holders = new Map<string, Map<string | undefined, Claim[]>>();
  /** By the id of the copy, and of the edited line. */
  readonly #edited = new Map<string, HandEdit>();

  constructor(claims: Iterable<Claim>, project: string | undefined, edits: HandEdit[] = []) {
    this.#project = project;
    for (const claim of claims) {
      if (claim.key) this.#hold(claim.key, claim);
      else if (claim.at > (this.#versions.get(claim.id)?.at ?? "")) this.#versions.set(claim.id, claim);
    }
    for (const edit of edits) {
      if (this.revisedAt(edit.copy.id) !== edit.copy.revised) continue;
      this.#edited.set(edit.copy.id, edit);
      if (edit.line && !this.#versions.has(edit.line.id)) this.#edited.set(edit.line.id, edit);
    }
  }

  /** Changes whenever a hand edit starts or stops to count. */
  get editsStamp(): string {
    return String([...this.#edited].map(([id, { copy, line }]) => [id, copy.revised, line?.id, line?.revised]).sort());
  }

  /** A line that was edited by hand has the pin, key and place in time of the copy that it took over from. */
  amended<T extends Judged>(note: T): T {
    const edit = this.#edited.get(note.id);
    if (!edit?.line || !isVersion(edit.line, note)) return note;
    const { pin, key, at } = edit.copy;
    return { ...note, pin, key, at };
  }

  #hold(key: string, claim: Claim): void {
    const scopes = this.#holders.get(key) ?? new Map<string | undefined, Claim[]>();
    const layers = scopes.get(claim.project) ?? [];
    const held = layers[rank(claim)];
    if (!held || newer(claim, held)) layers[rank(claim)] = claim;
    this.#holders.set(key, scopes.set(claim.project, layers));
  }

  /** The holders of a note's key in other layers. A global note meets those of the project being looked at. */
  #rivals({ key, project, layer }: Judged): Claim[] {
    const scopes = key ? this.#holders.get(key) : undefined;
    if (!scopes) return [];
    return [...(scopes.get(undefined) ?? []), ...(scopes.get(project ?? this.#project) ?? [])].filter(
      (claim) => claim && claim.layer !== layer && !this.#isForgotten(claim),
    );
  }

  #isForgotten({ id, layer }: Claim): boolean {
    return layer === "private" && this.#versions.get(id)?.kind === "forget";
  }

  /** The newest claim on a key within one layer and project. */
  holderOf({ key, project, layer }: Pick<Judged, "key" | "project" | "layer">): Claim | undefined {
    return key ? this.#holders.get(key)?.get(project)?.[rank({ layer })] : undefined;
  }

  /** Whether a claim still decides anything. Those that do not can be left out of a ledger. */
  stands(claim: Claim): boolean {
    return claim === (claim.key ? this.holderOf(claim) : this.#versions.get(claim.id));
  }

  /** When the note with this id was last edited, restored or forgotten. */
  revisedAt(id: string): string | undefined {
    return this.#versions.get(id)?.at;
  }

  stateOf(written: Judged): NoteState {
    const note = this.amended(written);
    // Markers lie in agents' folders, so they have no power over the other layers.
    const version = note.layer === "private" ? this.#versions.get(note.id) : undefined;
    const edit = version && this.#edited.get(note.id);
    if (edit) {
      if (!edit.line) return "lost";
      if (!isVersion(edit.line, note)) return "replaced";
    } else if (version && version.at > (note.revised ?? "")) {
      return version.kind === "forget" ? "forgotten" : "replaced";
    }
    if (!note.key) return "live";
    const holder = this.holderOf(note);
    if (holder && holder.id !== note.id && newer(holder, note)) return "replaced";
    const above = this.above(note);
    if (above.length === 0) return "live";
    return above.every((claim) => note.at > claim.at) ? "outranked" : "replaced";
  }

  /** The holders of this note's key in higher layers. */
  above(note: Judged): Claim[] {
    return this.#rivals(note).filter((claim) => rank(claim) < rank(note));
  }

  /** A newer note with this one's key, in a lower layer. */
  challengerOf(note: Judged): Claim | undefined {
    return this.#rivals(note).find((claim) => rank(claim) > rank(note) && claim.at > note.at);
  }
}
