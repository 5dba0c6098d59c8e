import { diffArrays } from "diff";

const ANCHOR_LENGTH = 4;

/** Where each run of a few keys starts, or -1 for one that occurs twice. */
function runsOf(keys: string[]): Map<string, number> {
  const starts = new Map<string, number>();
  for (let at = 0; at + ANCHOR_LENGTH <= keys.length; at++) {
    const run = keys.slice(at, at + ANCHOR_LENGTH).join("\0");
    starts.set(run, starts.has(run) ? -1 : at);
  }
  return starts;
}

interface Anchor {
  a: number;
  b: number;
  previous?: Anchor;
}

/** The longest chain of runs that occur once in each list, in the same order (patience sorting). */
function anchorsOf(a: string[], b: string[]): Anchor[] {
  const inB = runsOf(b);
  const piles: Anchor[] = [];
  for (const [run, start] of runsOf(a)) {
    const match = inB.get(run) ?? -1;
    if (start < 0 || match < 0) continue;
    const pile = piles.findLastIndex((top) => top.b < match) + 1;
    piles[pile] = { a: start, b: match, previous: piles[pile - 1] };
  }
  const chain: Anchor[] = [];
  for (let anchor = piles.at(-1); anchor; anchor = anchor.previous) chain.push(anchor);
  return chain.reverse();
}

/** For each key of `a`, the index of its match in `b`, or -1. Anchors keep the time near linear on a whole book. */
export function align(a: string[], b: string[]): number[] {
  const matches = a.map(() => -1);
  let [atA, atB] = [0, 0];
  for (const anchor of [...anchorsOf(a, b), { a: a.length, b: b.length }]) {
    for (const { added, removed, count } of diffArrays(a.slice(atA, anchor.a), b.slice(atB, anchor.b))) {
      if (!added && !removed) for (let step = 0; step < count; step++) matches[atA + step] = atB + step;
      if (!added) atA += count;
      if (!removed) atB += count;
    }
  }
  return matches;
}

export interface Hunk {
  from: number;
  to: number;
  newFrom: number;
  newTo: number;
}

/** The stretches in which two lists differ. */
export function hunksOf(before: string[], after: string[]): Hunk[] {
  const hunks: Hunk[] = [];
  let [from, newFrom] = [0, 0];
  for (const [to, newTo] of [...align(before, after), after.length].entries()) {
    if (newTo < 0) continue;
    if (to > from || newTo > newFrom) hunks.push({ from, to, newFrom, newTo });
    [from, newFrom] = [to + 1, newTo + 1];
  }
  return hunks;
}
