import { align } from "./align.ts";
import { keysOf } from "./changes.ts";
import type { Paragraph } from "./paragraphs.ts";
import { OPAQUE, type SourceToken } from "./source.ts";

/** A paragraph, with the index in the source of each of its tokens, or -1. */
export interface Located extends Paragraph {
  places: number[];
}

/** Whether the matches are this paragraph, and not a few common words met by chance. */
function isCredible(places: number[]): boolean {
  const found = places.filter((place) => place >= 0);
  const compact = (found.at(-1) ?? 0) - (found[0] ?? 0) < found.length * 2;
  return found.length * 2 > places.length || (found.length >= 2 && compact);
}

/** Finds a Word file's paragraphs in the source: first the running text, then captions in what is left. */
export function locate(paragraphs: Paragraph[], source: SourceToken[]): Located[] {
  const located = paragraphs.map((paragraph) => ({ ...paragraph, places: paragraph.tokens.map(() => -1) }));
  const prose = [...source.keys()].filter((index) => source[index]?.key !== OPAQUE);
  const taken = new Set<number>();
  for (const group of [located.filter(({ aside }) => !aside), located.filter(({ aside }) => aside)]) {
    const free = prose.filter((index) => !taken.has(index));
    const keys = free.map((index) => source[index]?.key ?? "");
    const matches = align(keysOf(group.flatMap(({ tokens }) => tokens)), keys).map((match) => free[match] ?? -1);
    let next = 0;
    for (const paragraph of group) {
      const places = matches.slice(next, next + paragraph.tokens.length);
      next += places.length;
      if (!isCredible(places)) continue;
      paragraph.places = places;
      for (const place of places) taken.add(place);
    }
  }
  // Cells often read alike, so one is trusted only where what lies on each side of it was found too.
  const rank = new Map(prose.map((index, at) => [index, at]));
  for (const cell of located.filter(({ boxed, aside, places }) => boxed && !aside && places.length < 4)) {
    const ranks = cell.places.flatMap((place) => rank.get(place) ?? []);
    const sides = [prose[Math.min(...ranks) - 1], prose[Math.max(...ranks) + 1]];
    if (sides.some((side) => side !== undefined && !taken.has(side))) cell.places.fill(-1);
  }
  return located;
}
