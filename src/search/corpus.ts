// biome-ignore-all lint/style/noNonNullAssertion: the arrays are sized here, and this loop visits every doc.
import { KINDS, type Kind } from "./source.ts";
import { FIELDS, LAYOUT } from "./store/fields.ts";

/** The docs that one session may see, as flat arrays. A doc's place in them is its slot; neighbours stay neighbours. */
export interface Corpus {
  size: number;
  /** By slot. */
  ids: Int32Array;
  /** By doc id: the slot plus one, or 0 for a doc that this session does not see. */
  slots: Int32Array;
  /** By slot: an index into `KINDS`. */
  kinds: Uint8Array;
  /** By `slot * FIELDS + field`. */
  lengths: Int32Array;
  /** By slot: a number that the docs of one passage share. */
  passages: Int32Array;
  /** By kind. */
  counts: number[];
  /** By `kind * FIELDS + field`, over the docs that have that field. */
  meanLengths: Float64Array;
}

export function corpusOf(units: { kind: Kind; layout: Int32Array }[]): Corpus {
  const size = units.reduce((sum, { layout }) => sum + layout.length / LAYOUT.width, 0);
  const ids = new Int32Array(size);
  const kinds = new Uint8Array(size);
  const lengths = new Int32Array(size * FIELDS);
  const passages = new Int32Array(size);
  const counts = KINDS.map(() => 0);
  const sums = new Float64Array(KINDS.length * FIELDS);
  const filled = new Float64Array(KINDS.length * FIELDS);
  let slot = 0;
  let passage = 0;
  let lastId = 0;
  for (const unit of units) {
    const { layout } = unit;
    const kind = KINDS.indexOf(unit.kind);
    counts[kind]! += layout.length / LAYOUT.width;
    for (let at = 0; at < layout.length; at += LAYOUT.width, slot++) {
      const id = layout[at]!;
      if (id > lastId) lastId = id;
      ids[slot] = id;
      kinds[slot] = kind;
      passages[slot] = layout[at + LAYOUT.continues] ? passage : ++passage;
      for (let field = 0; field < FIELDS; field++) {
        const length = layout[at + LAYOUT.lengths + field]!;
        if (length === 0) continue;
        lengths[slot * FIELDS + field] = length;
        sums[kind * FIELDS + field]! += length;
        filled[kind * FIELDS + field]!++;
      }
    }
  }
  const slots = new Int32Array(lastId + 1);
  for (let at = 0; at < size; at++) slots[ids[at]!] = at + 1;
  const meanLengths = sums.map((sum, at) => sum / filled[at]! || 1);
  return { size, ids, slots, kinds, lengths, passages, counts, meanLengths };
}
