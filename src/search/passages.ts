import type { Doc } from "./source.ts";
import { CONTINUES } from "./store/fields.ts";
import { termsOf } from "./words.ts";

/** Enough notes to judge a file by, and few enough to judge it at each edit. */
const SAMPLE = 100;
/** In standard errors. Unrelated notes pass about once in a hundred files. */
const SIGNIFICANT = 2.3;
/** A shorter run of notes has no far pairs to compare its near ones with. */
const SHORTEST_RUN = 6;

/** The stretches of docs that follow each other with one date and one heading. */
function sittingsIn(docs: Doc[]): Doc[][] {
  const sittings: Doc[][] = [];
  let before: string | undefined;
  for (const doc of docs) {
    const sitting = doc.date && !doc.passage ? `${doc.date} ${doc.heading}` : undefined;
    if (sitting && sitting === before) sittings.at(-1)?.push(doc);
    else if (sitting) sittings.push([doc]);
    before = sitting;
  }
  return sittings;
}

/** Whether a note shares more rare words with the next one than with one from far off in the same sitting. */
function cohere(sittings: Doc[][]): boolean {
  const sample: Set<string>[][] = [];
  let left = SAMPLE;
  for (const sitting of sittings) {
    if (Math.min(sitting.length, left) < SHORTEST_RUN) continue;
    sample.push(sitting.slice(0, left).map(({ text }) => new Set(termsOf(text.slice(0, 500)))));
    left -= sitting.length;
  }
  const holders = new Map<string, number>();
  for (const terms of sample.flat()) for (const term of terms) holders.set(term, (holders.get(term) ?? 0) + 1);
  const shared = (terms: Set<string>, others: Set<string> | undefined) =>
    [...terms].reduce((sum, term) => sum + (others?.has(term) ? 1 / (holders.get(term) ?? 1) : 0), 0);
  const leads = sample.flatMap((notes) =>
    notes.slice(1).map((terms, at) => {
      const far = (at + 1 + (notes.length >> 1)) % notes.length;
      return shared(terms, notes[at]) - shared(terms, notes[far]);
    }),
  );
  return leads.reduce((sum, lead) => sum + lead, 0) > SIGNIFICANT * Math.hypot(...leads);
}

/**
 * How each doc continues the one before it. In most files a note has nothing to do with the next. Where the words show
 * that it does, as in the log of a conversation, each day's notes are a passage, though no heading says so.
 */
export function continuations(docs: Doc[]): number[] {
  const sittings = sittingsIn(docs);
  const inferred = new Set(cohere(sittings) ? sittings.flatMap((sitting) => sitting.slice(1)) : []);
  return docs.map((doc, at) => {
    if (doc.passage && doc.passage === docs[at - 1]?.passage) return CONTINUES.declared;
    return inferred.has(doc) ? CONTINUES.inferred : CONTINUES.not;
  });
}
