// biome-ignore-all lint/style/noNonNullAssertion: the arrays are sized to the corpus, and these loops are the hot path.
import { type Corpus, rangeOf } from "./corpus.ts";
import type { Want } from "./query.ts";
import { FIELDS } from "./store/fields.ts";
import type { Store } from "./store/store.ts";
import { Tally } from "./tally.ts";
import type { Searchable } from "./view.ts";
import { WEIGHTS } from "./weights.ts";

/** Counted into every kind, so that a word is not common merely because there are three docs and two hold it. */
const ASSUMED_OTHERS = 20;
/** A want counts as answered by a doc that scores this much for it. */
const ANSWERED = 1 / 3;
/** A stand-in that more docs of a kind hold than this would cost most of the time, and single out none of them. */
const MAX_STAND_IN_HOLDERS = 1000;
const COVERAGE_STEPS = 256;

/** For a term: the docs whose hints hold it, and how strongly. */
export type HintsOf = (term: string) => [id: number, strength: number][];

type Tallies = Record<"want" | "form" | "passage" | "passageTotal" | "total", Tally> & {
  covered: Float32Array;
  /** 1 for a doc of a passage that holds a word itself. */
  lenders: Uint8Array;
};

/** The searches of one store take turns, so they share these, which saves a megabyte of garbage each. */
const talliesOf = new WeakMap<Store, Tallies>();

function talliesFor({ store, corpus }: Searchable): Tallies {
  const used = talliesOf.get(store);
  if (used && used.covered.length > corpus.size) {
    for (const part of Object.values(used)) part instanceof Tally ? part.clear() : part.fill(0);
    return used;
  }
  const size = corpus.size + 1000;
  const tally = () => new Tally(size);
  const steps = { want: tally(), form: tally(), passage: tally(), passageTotal: tally(), total: tally() };
  const tallies = { ...steps, covered: new Float32Array(size), lenders: new Uint8Array(size) };
  talliesOf.set(store, tallies);
  return tallies;
}

/** By `kind * FIELDS + field`: one occurrence in a field counts for `1 / (base + slope * length)`. */
type Dilution = Record<"base" | "slope", Float64Array>;

function dilutionOf({ meanLengths }: Corpus, brevity: number): Dilution {
  const { field: worth, lengthPull, usualLength, slack } = WEIGHTS;
  const base = meanLengths.map((_, at) => (1 - lengthPull[at % FIELDS]!) / worth[at % FIELDS]!);
  const slope = meanLengths.map((mean, at) => {
    const expected = Math.min(mean, usualLength[at % FIELDS]! * (1 + slack * brevity ** 2));
    return lengthPull[at % FIELDS]! / expected / worth[at % FIELDS]!;
  });
  return { base, slope };
}

/** How often each doc holds a form, with each field's worth and length taken into account. Returns docs by kind. */
function countInto(form: Tally, postings: Int32Array, corpus: Corpus, { base, slope }: Dilution): Int32Array {
  const { slots, kinds, lengths, counts } = corpus;
  const holders = new Int32Array(counts.length);
  for (let at = 0; at < postings.length; at++) {
    const field = postings[at]! % FIELDS;
    const id = (postings[at]! / FIELDS) | 0;
    const slot = id < slots.length ? slots[id]! - 1 : -1;
    if (slot < 0) continue;
    const kind = kinds[slot]!;
    if (form.values[slot] === 0) holders[kind]!++;
    const cell = kind * FIELDS + field;
    form.add(slot, 1 / (base[cell]! + slope[cell]! * lengths[slot * FIELDS + field]!));
  }
  return holders;
}

/** Keeps each doc's best form, and a little of its others. */
function saturateInto(want: Tally, form: Tally, worths: number[], { kinds }: Corpus): void {
  const { saturation, alsoMatched } = WEIGHTS;
  for (let at = 0; at < form.count; at++) {
    const slot = form.slots[at]!;
    const worth = worths[kinds[slot]!]!;
    if (worth === 0) continue;
    const times = form.values[slot]!;
    const value = (worth * times * (saturation + 1)) / (times + saturation);
    const best = want.values[slot]!;
    want.add(slot, value > best ? value - best * (1 - alsoMatched) : value * alsoMatched);
  }
}

/** As a share of the rarest possible, which puts few docs and many on one scale. */
function rarityOf(holders: number, docs: number): number {
  const size = docs + ASSUMED_OTHERS;
  return Math.min(1, Math.log(size / (holders + 0.5)) / Math.log(size / 1.5));
}

function scoreWant(
  { forms }: Want,
  { want, form }: Tallies,
  { corpus, postings }: Searchable,
  dilution: Dilution,
  hintsOf?: HintsOf,
): void {
  const { kinds, slots, counts } = corpus;
  let own: { rarity: number; factor: number; found: boolean }[] | undefined;
  for (const [terms, worth] of forms) {
    const holders = countInto(form, postings.of(terms, slots.length - 1), corpus, dilution);
    for (const [id, strength] of hintsOf?.(terms) ?? []) {
      const slot = (slots[id] ?? 0) - 1;
      if (slot < 0) continue;
      if (form.values[slot] === 0) holders[kinds[slot]!]!++;
      form.add(slot, strength * WEIGHTS.hint);
    }
    if (own && form.count === 0) continue;
    const overall = rarityOf(form.count, corpus.size);
    const rarities = Array.from(holders, (held, kind) => {
      // A kind with few docs has too few to tell how rare a word is, so it leans on the count over all kinds.
      const rarity = rarityOf(held, counts[kind]!);
      const trust = counts[kind]! / (counts[kind]! + WEIGHTS.trustedCount);
      return rarity * trust + Math.min(rarity, overall) * (1 - trust);
    });
    own ??= rarities.map((rarity, kind) => ({
      rarity,
      found: holders[kind]! > 0,
      factor: worth || holders[kind] ? 1 : WEIGHTS.foreign,
    }));
    // A stand-in is no more telling than the query's own word.
    const worths = own.map(({ rarity, factor, found }, kind) =>
      worth < WEIGHTS.translation && holders[kind]! > MAX_STAND_IN_HOLDERS && found
        ? 0
        : worth * factor * Math.min(rarity, rarities[kind]!) ** WEIGHTS.rarity,
    );
    saturateInto(want, form, worths, corpus);
    form.clear();
  }
}

/** Notes of one passage answer and continue each other, so each may stand in for a word that the next one lacks. */
function lend(
  { want, passage, passageTotal, form: own, lenders }: Tallies,
  weight: number,
  { passages }: Corpus,
): void {
  const { fromBefore, fromAfter, fromFurther } = WEIGHTS;
  for (let at = 0; at < want.count; at++) {
    if (passages[want.slots[at]!]) own.add(want.slots[at]!, want.values[want.slots[at]!]!);
  }
  for (let at = 0; at < own.count; at++) {
    const slot = own.slots[at]!;
    const value = own.values[slot]!;
    const id = passages[slot]!;
    lenders[slot] = 1;
    passage.raise(id, value);
    if (passages[slot + 1] === id) want.raise(slot + 1, value * fromBefore);
    if (passages[slot - 1] === id) want.raise(slot - 1, value * fromAfter);
    if (passages[slot + 2] === id) want.raise(slot + 2, value * fromFurther);
    if (passages[slot - 2] === id) want.raise(slot - 2, value * fromFurther);
  }
  for (const id of passage.slots.subarray(0, passage.count)) passageTotal.add(id, weight * passage.values[id]!);
  own.clear();
  passage.clear();
}

function addUp({ total, covered, want }: Tallies, { weight, ordersTools }: Want, corpus: Corpus): void {
  const [, toolsEnd] = rangeOf(corpus, "tool");
  const { slots, values, count } = want;
  for (let at = 0; at < count; at++) {
    const slot = slots[at]!;
    const value = values[slot]!;
    values[slot] = 0;
    if (ordersTools && (slot >= toolsEnd || total.values[slot] === 0)) continue;
    total.add(slot, weight * value);
    covered[slot]! += weight * Math.min(1, value / ANSWERED);
  }
  want.count = 0;
}

/** Favours the docs that answer more of what was `asked`. The longer a request, the less of it any one doc holds. */
function finish(tallies: Tallies, asked: number, power: number, { passages, inferred }: Corpus): void {
  const { total, covered, passageTotal, lenders } = tallies;
  const factors = new Float64Array(COVERAGE_STEPS + 1).map(
    (_, step) => ((step + 1) / COVERAGE_STEPS) ** power / Math.sqrt(asked),
  );
  let kept = 0;
  for (let at = 0; at < total.count; at++) {
    const slot = total.slots[at]!;
    const own = total.values[slot]!;
    const lent = passages[slot] ? (passageTotal.values[passages[slot]]! - own) * WEIGHTS.fromPassage : 0;
    const factor = inferred[slot] && !lenders[slot] ? 0 : factors[((covered[slot]! / asked) * COVERAGE_STEPS) | 0]!;
    total.values[slot] = (own + lent) * factor;
    if (factor > 0) total.slots[kept++] = slot;
  }
  total.count = kept;
}

/**
 * BM25F, with statistics for each kind, so that what is common among notes can still single out a tool. A rare word
 * that is the whole query scores about 1. The result holds until the next search of this store.
 */
export function score(wants: Want[], index: Searchable, hintsOf?: HintsOf): Tally {
  const { corpus } = index;
  const asked = wants.reduce((sum, { weight }) => sum + weight, 0);
  // A long doc holds some of any long request by chance, so the longer the request, the shorter a doc is expected to be.
  const brevity = Math.min(1, WEIGHTS.shortQuery / asked);
  const dilution = dilutionOf(corpus, brevity);
  const tallies = talliesFor(index);
  for (const want of wants) {
    scoreWant(want, tallies, index, dilution, hintsOf);
    if (!want.ordersTools) lend(tallies, want.weight, corpus);
    addUp(tallies, want, corpus);
  }
  finish(tallies, asked, WEIGHTS.coverage * brevity, corpus);
  return tallies.total;
}
