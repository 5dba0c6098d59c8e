import type { Edit } from "../../../../../../../src/skills/edits.ts";
import { type Hunk, hunksOf } from "./align.ts";
import { type Change, changesBetween, keysOf } from "./changes.ts";
import { type Located, locate } from "./locate.ts";
import { markupOf, type Paragraph, textOf } from "./paragraphs.ts";
import type { SourceFile, SourceToken } from "./source.ts";
import { isMarkup, type Token } from "./tokens.ts";

export interface SourceEdit extends Edit {
  file: SourceFile;
}

export interface Outcome {
  was?: string;
  now?: string;
  /** The start of the paragraph in the source, or of the nearest one before it that was found. */
  near?: SourceToken;
  /** Undefined if the change has no safe place in the source, and empty if the source has it already. */
  edits: SourceEdit[] | undefined;
}

const isUnbroken = (places: number[]) => places.every((place, at) => place >= 0 && place === (places[0] ?? 0) + at);
const isSame = (a: string[], b: string[]) => a.join("\0") === b.join("\0");
const isBlockMarker = (token: SourceToken | undefined) => /^<(=+|[-+])>$/.test(token?.key ?? "");
const isItem = (paragraph: Paragraph | undefined) => /^<[-+]>$/.test(paragraph?.tokens[0]?.key ?? "");

class Merger {
  readonly #source: SourceToken[];
  readonly #sent: Located[];
  readonly #edited: Paragraph[];
  readonly #taken: Set<number>;

  constructor(source: SourceToken[], sent: Paragraph[], edited: Paragraph[]) {
    this.#source = source;
    this.#sent = locate(sent, source);
    this.#edited = edited;
    this.#taken = new Set(this.#sent.flatMap(({ places }) => places));
  }

  outcomeOf(change: Change): Outcome {
    const before = change.kind === "added" ? undefined : this.#sent[change.before];
    const after = change.kind === "removed" ? undefined : this.#edited[change.after];
    const near = this.#nearest(change.kind === "added" ? change.follows : change.before);
    const texts = { was: before && textOf(before.tokens), now: after && textOf(after.tokens), near };
    if (change.kind === "added") return { ...texts, edits: this.#add(change.after, change.follows) };
    return { ...texts, edits: before && (after ? this.#reword(before, after) : this.#remove(before)) };
  }

  #nearest(index: number): SourceToken | undefined {
    for (let at = index; at >= 0; at--) {
      const place = this.#sent[at]?.places.find((each) => each >= 0);
      if (place !== undefined) return this.#source[place];
    }
    return undefined;
  }

  /** The white space before a token of the source, or undefined at the edge of a file. */
  #gapBefore(index: number): string | undefined {
    const [previous, token] = [this.#source[index - 1], this.#source[index]];
    return token && previous?.file === token.file ? token.file.text.slice(previous.end, token.start) : undefined;
  }

  #startsBlock(index: number): boolean {
    const [previous, token] = [this.#source[index - 1], this.#source[index]];
    const gap = this.#gapBefore(index);
    if (gap === undefined || !token || !previous) return true;
    if (token.nested || !gap.includes("\n")) return false;
    const line = token.file.text.slice(token.file.text.lastIndexOf("\n", previous.start) + 1, previous.end);
    return /\n\s*\n/.test(gap) || isBlockMarker(token) || /^(=+ |#(set|show|let|import)\b)/.test(line);
  }

  /** All of a paragraph's changes are made or none, so that no markup is left half open. */
  #reword(before: Located, after: Paragraph): SourceEdit[] | undefined {
    const hunks = hunksOf(keysOf(before.tokens), keysOf(after.tokens));
    const edits = hunks
      .filter((hunk) => !this.#hasAlready(before, after, hunk))
      .map((hunk) => this.#replace(before, after, hunk));
    return edits.every((edit) => edit !== undefined) ? edits : undefined;
  }

  /** The keys of the source's own tokens next to a place: those, in a row, that the sent file does not have. */
  #oursBeside(place: number, step: 1 | -1): string[] {
    const keys: string[] = [];
    for (let at = place + step; this.#source[at] && !this.#taken.has(at); at += step)
      keys.push(this.#source[at]?.key ?? "");
    return step === 1 ? keys : keys.reverse();
  }

  #hasAlready({ places }: Located, after: Paragraph, { from, to, newFrom, newTo }: Hunk): boolean {
    const [left = -1, right = -1] = [places[from - 1], places[to]];
    const wanted = keysOf(after.tokens.slice(newFrom, newTo));
    if (places.slice(from, to).some((place) => place >= 0)) return false;
    if (left >= 0 && right >= 0) return isSame(this.#oursBeside(left, 1), wanted);
    if (wanted.length === 0 || Math.max(left, right) < 0) return false;
    const found =
      left >= 0 ? this.#oursBeside(left, 1).slice(0, wanted.length) : this.#oursBeside(right, -1).slice(-wanted.length);
    return isSame(found, wanted);
  }

  #replace(before: Located, after: Paragraph, { from, to, newFrom, newTo }: Hunk): SourceEdit | undefined {
    const markup = markupOf(after.tokens, newFrom, newTo);
    const old = before.places.slice(from, to);
    const [left = -1, right = -1] = [before.places[from - 1], before.places[to]];
    const first = old[0] ?? (left >= 0 ? left + 1 : right);
    const last = first + old.length;
    if (markup === undefined || !isUnbroken(old) || first < 0) return undefined;
    // Words of the source's own that touch the change mean that both sides edited this place.
    const isOurs = (index: number, expected: number) => {
      const token = this.#source[index];
      return index !== expected && token !== undefined && !isMarkup(token);
    };
    if (from > 0 && isOurs(first - 1, left)) return undefined;
    if (to < before.tokens.length && isOurs(last, right)) return undefined;

    // White space is the editor's to change only where it lies between two of their tokens.
    const previous = left >= 0 && left === first - 1 ? this.#source[left] : undefined;
    const next = right >= 0 && right === last ? this.#source[right] : undefined;
    const opening = previous ?? (this.#source[first] as SourceToken);
    const start = previous ? previous.end : opening.start;
    const end = next ? next.start : (this.#source[last - 1]?.end ?? start);
    // The source's own line breaks stay where they can.
    const space = (index: number, token: Token | undefined, reuse: boolean) =>
      token?.spaced ? (reuse && this.#gapBefore(index)) || " " : "";
    const lead = previous && markup ? space(first, after.tokens[newFrom], old.length > 0) : "";
    const trail = next && (markup || previous) ? space(last, after.tokens[newTo], old.length > 0 || !!previous) : "";
    return { file: opening.file, start, end, text: lead + markup + trail };
  }

  #remove({ boxed, places }: Located): SourceEdit[] | undefined {
    const [first = -1, last = -1] = [places[0], places.at(-1)];
    const [opening, closing] = [this.#source[first], this.#source[last]];
    if (boxed || !opening || !closing || !isUnbroken(places)) return undefined;
    if (!this.#startsBlock(first) || !this.#startsBlock(last + 1)) return undefined;
    const [lead = "", trail] = [this.#gapBefore(first), this.#gapBefore(last + 1)];
    const text = trail !== undefined && /\n\s*\n/.test(lead) && !/\n\s*\n/.test(trail) ? "\n" : "";
    return [{ file: opening.file, start: opening.start - lead.length, end: closing.end, text }];
  }

  /** Whether an added paragraph is in the source already. Words of its may have been matched to those it replaced. */
  #holds({ tokens }: Paragraph, follows: number): boolean {
    const last = this.#sent[follows]?.places.findLast((place) => place >= 0);
    const next = this.#sent[follows + 1]?.places[0] ?? -1;
    const ours = last === undefined ? this.#oursBeside(next, -1) : this.#oursBeside(last, 1);
    const from = (last ?? next - ours.length) - tokens.length;
    const keys = keysOf(tokens);
    for (let start = Math.max(0, from); start <= from + tokens.length + ours.length + 1; start++) {
      const matches = keys.every((key, at) => this.#source[start + at]?.key === key);
      if (matches && keys.some((_, at) => !this.#taken.has(start + at))) return true;
    }
    return false;
  }

  #add(index: number, follows: number): SourceEdit[] | undefined {
    const paragraph = this.#edited[index] as Paragraph;
    const markup = markupOf(paragraph.tokens);
    if (paragraph.boxed || markup === undefined) return undefined;
    const block = "  ".repeat(paragraph.indent) + markup;

    let previous = this.#sent[follows]?.places.findLast((place) => place >= 0);
    const place = this.#sent[follows + 1]?.places[0] ?? -1;
    if (this.#holds(paragraph, follows)) return [];
    if (previous !== undefined) {
      while (!this.#startsBlock(previous + 1)) previous++;
      const { file, end } = this.#source[previous] as SourceToken;
      const tight = isItem(paragraph) && isItem(this.#edited[index - 1]);
      const runsOn = !isItem(paragraph) && /^[^\n]*\n[^\n]*$/.test(this.#gapBefore(previous + 1) ?? "");
      return [{ file, start: end, end, text: (tight ? "\n" : "\n\n") + block + (runsOn ? "\n" : "") }];
    }
    const next = this.#source[place];
    if (!next || !this.#startsBlock(place)) return undefined;
    return [{ file: next.file, start: next.start, end: next.start, text: `${block}\n\n` }];
  }
}

/** A three-way merge: what changed between the two Word files is carried to the source, which may have moved on. */
export function merge(source: SourceToken[], sent: Paragraph[], edited: Paragraph[]): Outcome[] {
  const merger = new Merger(source, sent, edited);
  return changesBetween(sent, edited).map((change) => merger.outcomeOf(change));
}
