// biome-ignore-all lint/style/noNonNullAssertion: the arrays are sized to the corpus, and these loops are the hot path.
import type { Corpus } from "./corpus.ts";
import type { Want } from "./query.ts";
import { KINDS } from "./source.ts";
import { FIELDS } from "./store/fields.ts";
import type { Searchable } from "./view.ts";
import { WEIGHTS } from "./weights.ts";

/** For a term: the docs whose hints hold it, and how strongly. */
export type HintsOf = (term: string) => [id: number, strength: number][];

/** A number for each slot, which remembers the slots that it has used, so that no step visits them all. */
export class Tally {
  readonly values: Float32Array;
  readonly slots: Int32Array;
  count = 0;

  constructor(size: number) {
    this.values = new Float32Array(size);
    this.slots = new Int32Array(size);
  }

  add(slot: number, amount: number): void {
    if (this.values[slot] === 0) this.slots[this.count++] = slot;
    this.values[slot]! += amount + 1e-9;
  }

  raise(slot: number, value: number): void {
    if (value > this.values[slot]!) this.add(slot, value - this.values[slot]!);
  }

  clear(): void {
    for (let at = 0; at < this.count; at++) this.values[this.slots[at]!] = 0;
    this.count = 0;
  }
}

const scratch = new WeakMap<Corpus, Record<"total" | "want" | "form" | "passage", Tally>>();

function talliesFor(corpus: Corpus) {
  const tally = () => new Tally(corpus.size + 1);
  const tallies = scratch.get(corpus) ?? { total: tally(), want: tally(), form: tally(), passage: tally() };
  scratch.set(corpus, tallies);
  for (const each of Object.values(tallies)) each.clear();
  return tallies;
}

/** How often each doc holds a form, with each field's worth and length taken into account. */
function countInto(form: Tally, postings: Int32Array, { slots, kinds, lengths, meanLengths }: Corpus): void {
  const { field: worth, lengthPull } = WEIGHTS;
  for (let at = 0; at < postings.length; at++) {
    const field = postings[at]! % FIELDS;
    const slot = (slots[(postings[at]! - field) / FIELDS] ?? 0) - 1;
    if (slot < 0) continue;
    const length = lengths[slot * FIELDS + field]! / meanLengths[kinds[slot]! * FIELDS + field]!;
    form.add(slot, worth[field]! / (1 + lengthPull[field]! * (length - 1)));
  }
}

/** Notes of one passage answer and continue each other, so each may stand in for a word that the next one lacks. */
function lend(want: Tally, passage: Tally, { passages }: Corpus): void {
  const { fromBefore, fromAfter, fromFurther } = WEIGHTS;
  const holders = want.slots.slice(0, want.count);
  const own = Float32Array.from(holders, (slot) => want.values[slot]!);
  for (let at = 0; at < holders.length; at++) {
    const slot = holders[at]!;
    const id = passages[slot]!;
    if (passages[slot + 1] !== id && passages[slot - 1] !== id) continue;
    passage.raise(id, own[at]!);
    if (passages[slot + 1] === id) want.raise(slot + 1, own[at]! * fromBefore);
    if (passages[slot - 1] === id) want.raise(slot - 1, own[at]! * fromAfter);
    if (passages[slot + 2] === id) want.raise(slot + 2, own[at]! * fromFurther);
    if (passages[slot - 2] === id) want.raise(slot - 2, own[at]! * fromFurther);
  }
}

/**
 * BM25F, with statistics for each kind, so that what is common among notes can still single out a tool. Rarity is
 * measured against the rarest possible word of that kind, which puts a few tools and many notes on one scale.
 * The result lasts until the next call.
 */
export function score(wants: Want[], { corpus, postings }: Searchable, hintsOf?: HintsOf): Tally {
  const { total, want, form, passage } = talliesFor(corpus);
  const { kinds, passages, slots } = corpus;
  const { saturation, alsoMatched, fromPassage } = WEIGHTS;
  const sizes = corpus.counts.map((count) => count + 20);
  const shared = new Map<number, number>();

  for (const { weight, forms } of wants) {
    let ceiling: number[] | undefined;
    for (const [terms, worth] of forms) {
      countInto(form, postings.of(terms, slots.length - 1), corpus);
      for (const [id, strength] of hintsOf?.(terms) ?? [])
        if (slots[id]) form.add(slots[id] - 1, strength * WEIGHTS.hint);
      const holders = KINDS.map(() => 0);
      for (let at = 0; at < form.count; at++) holders[kinds[form.slots[at]!]!]!++;
      // A stand-in is no more telling than the query's own word.
      const rarity = holders.map((count, kind) =>
        Math.min(
          ceiling?.[kind] ?? 1,
          Math.log((sizes[kind]! + 1) / (count + 0.5)) / Math.log((sizes[kind]! + 1) / 1.5),
        ),
      );
      if (worth === 1) ceiling ??= rarity;
      for (let at = 0; at < form.count; at++) {
        const slot = form.slots[at]!;
        const times = form.values[slot]!;
        const value = (worth * rarity[kinds[slot]!]! * times * (saturation + 1)) / (times + saturation);
        const best = want.values[slot]!;
        want.add(slot, value > best ? value - best * (1 - alsoMatched) : value * alsoMatched);
      }
      form.clear();
    }
    lend(want, passage, corpus);
    for (let at = 0; at < want.count; at++) total.add(want.slots[at]!, weight * want.values[want.slots[at]!]!);
    for (let at = 0; at < passage.count; at++) {
      const id = passage.slots[at]!;
      shared.set(id, (shared.get(id) ?? 0) + weight * passage.values[id]!);
    }
    want.clear();
    passage.clear();
  }
  for (let at = 0; shared.size > 0 && at < total.count; at++) {
    const slot = total.slots[at]!;
    const all = shared.get(passages[slot]!);
    if (all) total.values[slot]! += fromPassage * (all - total.values[slot]!);
  }
  return total;
}

/** The `count` best slots of a kind, best first. Of equals, the earlier slot wins. */
export function bestOf(total: Tally, { kinds }: Corpus, kind: number, count: number): number[] {
  const { values, slots } = total;
  const byScore = (a: number, b: number) => values[b]! - values[a]! || a - b;
  let best: number[] = [];
  let floor = 0;
  for (let at = 0; at < total.count; at++) {
    const slot = slots[at]!;
    if (kinds[slot] !== kind || values[slot]! < floor) continue;
    if (best.push(slot) < count * 4) continue;
    best = best.sort(byScore).slice(0, count);
    floor = values[best[count - 1]!]!;
  }
  return best.sort(byScore).slice(0, count);
}
