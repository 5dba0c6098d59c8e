// biome-ignore-all lint/style/noNonNullAssertion: the arrays are sized to the corpus, and these loops are the hot path.
import { type Corpus, rangeOf } from "./corpus.ts";
import type { Want } from "./query.ts";
import { FIELDS } from "./store/fields.ts";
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

type Scratch = Record<"want" | "form" | "passage" | "passageTotal", Tally>;
type Tallies = Scratch & { total: Tally; covered: Float32Array; lenders: Uint8Array };
let scratch: Scratch | undefined;

function talliesFor({ size }: Corpus): Tallies {
  if (!scratch || scratch.want.values.length <= size) {
    const tally = () => new Tally(size + 1000);
    scratch = { want: tally(), form: tally(), passage: tally(), passageTotal: tally() };
  }
  for (const tally of Object.values(scratch)) tally.clear();
  // Scoring is synchronous, but a result is read across awaits, so each gets a total of its own.
  return { ...scratch, total: new Tally(size), covered: new Float32Array(size), lenders: new Uint8Array(size) };
}

/** How often each doc holds a form, with each field's worth and length taken into account. Returns docs by kind. */
function countInto(
  form: Tally,
  postings: Int32Array,
  { slots, kinds, lengths, meanLengths, counts }: Corpus,
): number[] {
  const { field: worth, lengthPull } = WEIGHTS;
  const holders = counts.map(() => 0);
  for (let at = 0; at < postings.length; at++) {
    const field = postings[at]! % FIELDS;
    const id = (postings[at]! - field) / FIELDS;
    const slot = id < slots.length ? slots[id]! - 1 : -1;
    if (slot < 0) continue;
    const kind = kinds[slot]!;
    if (form.values[slot] === 0) holders[kind]!++;
    const length = lengths[slot * FIELDS + field]! / meanLengths[kind * FIELDS + field]!;
    form.add(slot, worth[field]! / (1 + lengthPull[field]! * (length - 1)));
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
  hintsOf?: HintsOf,
): void {
  const { kinds, slots, counts } = corpus;
  let own: { rarity: number; factor: number; found: boolean }[] | undefined;
  for (const [terms, worth] of forms) {
    const holders = countInto(form, postings.of(terms, slots.length - 1), corpus);
    for (const [id, strength] of hintsOf?.(terms) ?? []) {
      const slot = (slots[id] ?? 0) - 1;
      if (slot < 0) continue;
      if (form.values[slot] === 0) holders[kinds[slot]!]!++;
      form.add(slot, strength * WEIGHTS.hint);
    }
    if (own && form.count === 0) continue;
    const overall = rarityOf(form.count, corpus.size);
    const rarities = holders.map((held, kind) => {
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
  for (let at = 0; at < total.count; at++) {
    const slot = total.slots[at]!;
    const own = total.values[slot]!;
    const lent = passages[slot] ? (passageTotal.values[passages[slot]]! - own) * WEIGHTS.fromPassage : 0;
    const factor = inferred[slot] && !lenders[slot] ? 0 : factors[((covered[slot]! / asked) * COVERAGE_STEPS) | 0]!;
    total.values[slot] = (own + lent) * factor;
  }
}

/**
 * BM25F, with statistics for each kind, so that what is common among notes can still single out a tool. A rare word
 * that is the whole query scores about 1.
 */
export function score(wants: Want[], { corpus, ...index }: Searchable, hintsOf?: HintsOf): Tally {
  const asked = wants.reduce((sum, { weight }) => sum + weight, 0);
  // A long doc holds some of any long request by chance, so the longer the request, the shorter a doc is expected to be.
  const brevity = Math.min(1, WEIGHTS.shortQuery / asked);
  const meanLengths = corpus.meanLengths.map((mean, at) =>
    Math.min(mean, WEIGHTS.usualLength[at % FIELDS]! * (1 + WEIGHTS.slack * brevity ** 2)),
  );
  const tallies = talliesFor(corpus);
  for (const want of wants) {
    scoreWant(want, tallies, { ...index, corpus: { ...corpus, meanLengths } }, hintsOf);
    if (!want.ordersTools) lend(tallies, want.weight, corpus);
    addUp(tallies, want, corpus);
  }
  finish(tallies, asked, WEIGHTS.coverage * brevity, corpus);
  return tallies.total;
}
