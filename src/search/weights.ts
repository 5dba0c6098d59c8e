/** Every number that ranking depends on. One set serves all kinds and languages; `npm run bench search` checks it. */
export const WEIGHTS = {
  /** BM25F: how soon repeats stop counting, and by field (name, text, heading, body) the worth and the pull of length. */
  saturation: 1.5,
  field: [2, 1, 1, 0.3],
  lengthPull: [0.5, 0.6, 0.3, 0.6],
  /** An earlier request that led to the doc, as one more field. */
  hint: 0.7,

  /** What a word of the query counts for, where 1 is an ordinary one. */
  filler: 0.35,
  number: 0.5,
  identifierPart: 0.6,
  hanCharacter: 0.3,
  hanPair: 0.5,
  date: 1,
  repeat: 0.5,

  /** What a doc's word counts for when it is not the query's own. */
  translation: 0.9,
  synonym: 0.5,
  broader: 0.4,
  narrower: 0.3,
  sameStart: 0.5,
  joined: 0.9,
  typo: 0.7,
  /** What the other forms of a word add, once the best has counted. */
  alsoMatched: 0.2,

  /** What a doc borrows from the one before it, the one after it, those two away, and its whole passage. */
  fromBefore: 0.5,
  fromAfter: 0.35,
  fromFurther: 0.25,
  fromPassage: 0.15,

  /** With no kind asked for, each hit makes the next of its kind count for less, down to a floor. */
  sameKind: 0.75,
  sameKindFloor: 0.4,
  /** Below this share of the query, the best hit is probably not what was meant. */
  weak: 0.2,
};
