// biome-ignore-all lint/style/noNonNullAssertion: the arrays are sized to the corpus, and these loops are the hot path.
import type { Corpus } from "./corpus.ts";
import type { Want } from "./query.ts";
import { FIELDS } from "./store/fields.ts";
import type { Searchable } from "./view.ts";
import { WEIGHTS } from "./weights.ts";

/** Counted into every kind, so that a word is not common merely because there are three docs and two hold it. */
const ASSUMED_OTHERS = 20;
/** A want counts as answered by a doc that scores this much for it. */
const ANSWERED = 1 / 3;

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

const TALLIES = ["total", "covered", "want", "form", "passage", "passageTotal"] as const;
type Tallies = Record<(typeof TALLIES)[number], Tally>;
const scratch = new WeakMap<Corpus, Tallies>();

function talliesFor(corpus: Corpus): Tallies {
  const tallies =
    scratch.get(corpus) ?? (Object.fromEntries(TALLIES.map((name) => [name, new Tally(corpus.size + 1)])) as Tallies);
  scratch.set(corpus, tallies);
  for (const tally of Object.values(tallies)) tally.clear();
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

/** Scores one want into `tallies.want`. Rarity is a share of the rarest possible, which puts all kinds on one scale. */
function scoreWant(
  { forms }: Want,
  { want, form }: Tallies,
  { corpus, postings }: Searchable,
  hintsOf?: HintsOf,
): void {
  const { kinds, slots, counts } = corpus;
  const { saturation, alsoMatched } = WEIGHTS;
  let own: { rarity: number; factor: number }[] | undefined;
  for (const [terms, worth] of forms) {
    countInto(form, postings.of(terms, slots.length - 1), corpus);
    for (const [id, strength] of hintsOf?.(terms) ?? [])
      if (slots[id]) form.add(slots[id] - 1, strength * WEIGHTS.hint);
    const holders = counts.map(() => 0);
    for (let at = 0; at < form.count; at++) holders[kinds[form.slots[at]!]!]!++;
    const rarities = holders.map((held, kind) => {
      const size = counts[kind]! + ASSUMED_OTHERS;
      return {
        rarity: Math.log(size / (held + 0.5)) / Math.log(size / 1.5),
        factor: worth || held ? 1 : WEIGHTS.foreign,
      };
    });
    own ??= rarities;
    // A stand-in is no more telling than the query's own word.
    const worths = own.map(
      ({ rarity, factor }, kind) => worth * factor * Math.min(1, rarity, rarities[kind]!.rarity) ** WEIGHTS.rarity,
    );
    for (let at = 0; worth > 0 && at < form.count; at++) {
      const slot = form.slots[at]!;
      const times = form.values[slot]!;
      const value = (worths[kinds[slot]!]! * times * (saturation + 1)) / (times + saturation);
      const best = want.values[slot]!;
      want.add(slot, value > best ? value - best * (1 - alsoMatched) : value * alsoMatched);
    }
    form.clear();
  }
}

/**
 * BM25F, with statistics for each kind, so that what is common among notes can still single out a tool. A rare word
 * that is the whole query scores about 1. The result lasts until the next call.
 */
export function score(wants: Want[], index: Searchable, hintsOf?: HintsOf): Tally {
  const tallies = talliesFor(index.corpus);
  const { total, covered, want, passage, passageTotal } = tallies;
  let asked = 0;
  for (const each of wants) {
    scoreWant(each, tallies, index, hintsOf);
    lend(want, passage, index.corpus);
    asked += each.weight;
    for (let at = 0; at < want.count; at++) {
      const slot = want.slots[at]!;
      total.add(slot, each.weight * want.values[slot]!);
      covered.add(slot, each.weight * Math.min(1, want.values[slot]! / ANSWERED));
    }
    for (let at = 0; at < passage.count; at++) {
      passageTotal.add(passage.slots[at]!, each.weight * passage.values[passage.slots[at]!]!);
    }
    want.clear();
    passage.clear();
  }
  // The longer a request, the less of it any one doc holds.
  const scale = 1 / Math.sqrt(asked);
  for (let at = 0; at < total.count; at++) {
    const slot = total.slots[at]!;
    const own = total.values[slot]!;
    const lent = Math.max(0, passageTotal.values[index.corpus.passages[slot]!]! - own) * WEIGHTS.fromPassage;
    total.values[slot] = (own + lent) * (covered.values[slot]! / asked) ** WEIGHTS.coverage * scale;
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
