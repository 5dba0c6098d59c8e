import { align, hunksOf } from "./align.ts";
import type { Paragraph } from "./paragraphs.ts";

/** One paragraph that was reworded, removed or added, by its index in each file. */
export type Change =
  | { kind: "reworded"; before: number; after: number }
  | { kind: "removed"; before: number }
  /** It comes after the paragraph `follows` of the file that was sent, which is -1 at the start. */
  | { kind: "added"; follows: number; after: number };

export const keysOf = (tokens: { key: string }[]) => tokens.map(({ key }) => key);

const LEAST_LIKENESS = 0.4;
const LOOK_AHEAD = 20;

function likeness(a: Paragraph, b: Paragraph): number {
  // Some word processors save a figure's caption as an ordinary paragraph.
  if (a.boxed !== b.boxed && !a.aside) return 0;
  const shared = align(keysOf(a.tokens), keysOf(b.tokens)).filter((match) => match >= 0).length;
  const alike = (2 * shared) / (a.tokens.length + b.tokens.length);
  // A paragraph that was only added to, or only cut, is still that paragraph, however much its length changed.
  const contained = shared >= 5 && shared >= 0.8 * Math.min(a.tokens.length, b.tokens.length);
  return contained ? Math.max(alike, LEAST_LIKENESS) : alike;
}

export function changesBetween(sent: Paragraph[], edited: Paragraph[]): Change[] {
  const lines = (paragraphs: Paragraph[]) => paragraphs.map(({ tokens }) => keysOf(tokens).join("\0"));
  return hunksOf(lines(sent), lines(edited)).flatMap(({ from, to, newFrom, newTo }) => {
    const changes: Change[] = [];
    let next = newFrom;
    const addUpTo = (end: number, follows: number) => {
      for (; next < end; next++) changes.push({ kind: "added", follows, after: next });
    };
    for (const [offset, paragraph] of sent.slice(from, to).entries()) {
      const before = from + offset;
      const candidates = edited.slice(next, Math.min(newTo, next + LOOK_AHEAD));
      // A cell that was retyped shares nothing with what it was, and is known by its place.
      const samePlace = paragraph.boxed && candidates[0]?.boxed && to - before === newTo - next;
      const scores = samePlace ? [1] : candidates.map((candidate) => likeness(paragraph, candidate));
      const best = Math.max(...scores);
      if (best < LEAST_LIKENESS) changes.push({ kind: "removed", before });
      else {
        addUpTo(next + scores.indexOf(best), before - 1);
        changes.push({ kind: "reworded", before, after: next++ });
      }
    }
    addUpTo(newTo, to - 1);
    return changes;
  });
}
