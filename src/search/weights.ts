/** Every number that ranking depends on. One set serves all kinds and languages; `npm run bench search` checks it. */
export const WEIGHTS = {
  /** BM25F: how soon repeats stop counting, and by field (name, text, heading, body) the worth and the pull of length. */
  saturation: 1.75,
  field: [2.3, 1, 1.5, 0.32],
  lengthPull: [0.5, 0.6, 0.5, 0.65],
  /** The powers of a word's rarity, and of the share of the query that a doc answers at all. */
  rarity: 1.2,
  coverage: 0.3,
  /** A kind with this many docs takes a word's rarity half from its own counts, and half from those of all kinds. */
  trustedCount: 500,
  /** Past this many words a request is long, and no field is expected to be longer than its usual length. */
  shortQuery: 4,
  usualLength: [8, 25, 10, 50],
  /** For a short request, a field may be this many times longer again at no cost. */
  slack: 3,
  /** An earlier request that led to the doc, as one more field. */
  hint: 0.7,

  /** What a word of the query counts for, where 1 is an ordinary one. */
  filler: 0.35,
  number: 0.5,
  identifierPart: 0.6,
  hanCharacter: 0.5,
  hanPair: 0.5,
  date: 1.5,
  valueType: 0.7,
  question: 0.6,
  pair: 0.12,
  repeat: 0.3,

  /** What a doc's word counts for when it is not the query's own. */
  alias: 0.9,
  translation: 0.85,
  wording: 0.7,
  synonym: 0.5,
  broader: 0.65,
  narrower: 0.25,
  sameStart: 0.5,
  joined: 0.9,
  typo: 0.45,
  /** A factor on translations, in a kind that never uses the Chinese word. Its characters and pairs score nothing there. */
  foreign: 1.6,
  /** What the other forms of a word add, once the best has counted. */
  alsoMatched: 0.25,

  /** What a doc borrows from the one before it, the one after it, those two away, and its whole passage. */
  fromBefore: 0.65,
  fromAfter: 0.35,
  fromFurther: 0.25,
  fromPassage: 0.3,

  /** With no kind asked for: the lead of the likelier kinds, and how each further hit counts for less. */
  likelyKind: { lead: 1.3, next: 0.95, floor: 0.7 },
  otherKind: { lead: 0.85, next: 0.7, floor: 0.5 },
  /** What a kind with few docs loses, since it is less often what is wanted. At `fewCount` docs it loses half of that. */
  few: 0.75,
  fewCount: 50,
  /** Below this score, the best hit is probably not what was meant. */
  weak: 0.3,
};
