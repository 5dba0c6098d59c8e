import { rangeOf } from "./corpus.ts";
import type { Learned } from "./learned.ts";
import { type Want, wantsOf } from "./query.ts";
import { score } from "./score.ts";
import { type Found, KINDS, type Kind } from "./source.ts";
import type { Tally } from "./tally.ts";
import type { Searchable } from "./view.ts";
import { WEIGHTS } from "./weights.ts";

/** The most that are looked at to find hits that are not hidden or weighed down. */
const MAX_CANDIDATES = 4096;
/** The most that `weigh` gives. */
const MAX_FACTOR = 1.1;
/** Above any score that words alone can give. */
const EXACT = 100;

/** Words that ask about what has been, and not for something to be done. */
const RECALLING =
  /\b(did (we|i|you)|when did|decided?|decisions?|agreed|last time|(why|how|when|where|what) (do|are) we)\b|决定|约定|上次|当时|当初/i;

/** Questions that a note may answer as well as a tool: about the past, a reason, our own ways, or someone by name. */
const WONDERING = [
  /^\W*(when|why|(who|what|which|how|where)\b.{0,200}\b(did|was|were|has|we|our|should))\b/i,
  /^\W*([Ww]h(o|at|ich|ere)|[Hh]ow|[Dd]id|[Dd]oes)\b.{0,200} [A-Z][a-z]+\b/,
  /为什么|什么时候|我们|原因/,
];

export interface Hit extends Found {
  kind: Kind;
  /** Around 1 for a good match, and 100 or more for an exact name. */
  score: number;
}

export interface Request {
  query: string;
  kind?: Kind;
  limit: number;
  learned?: Learned;
  /** A factor for each doc of a kind; 0 hides it. */
  weigh?(kind: Kind, found: Found[]): number[] | Promise<number[]> | undefined;
  /** Another judge's scores from 0 to 1, by doc id. */
  alike?: Map<number, number>;
}

/** The docs whose name or ref is the whole query, with what that adds to their score. */
function exactMatches(query: string, { store }: Searchable): Map<number, number> {
  const name = query.trim().replace(/^[`"']|[`"']$/g, "");
  if (name.length > 200) return new Map();
  const path = name.replace(/^mcp__/, "").replace(/__|[ .]/, "/");
  const refs = [name, ...KINDS.flatMap((kind) => [`${kind}:${name}`, `${kind}:${path}`])];
  const named = store.idsNamed(name).map((id) => [id, EXACT] as const);
  return new Map([...named, ...store.idsOfRefs(refs).map(([id]) => [id, 2 * EXACT] as const)]);
}

/** Scores every doc that matches. */
export function scoreAll({ query, learned, alike }: Request, index: Searchable): { wants: Want[]; total: Tally } {
  const wants = wantsOf(query, index);
  const total = score(wants, index, learned?.hintsOf);
  const slotOf = (id: number) => (index.corpus.slots[id] ?? 0) - 1;
  const top = () =>
    total.slots.subarray(0, total.count).reduce((best, slot) => Math.max(best, total.values[slot] ?? 0), 0);
  if (alike) {
    // Meaning weighs as much as words do, and takes over where words found little.
    const weight = Math.max(top(), 2 * WEIGHTS.weak);
    for (const [id, likeness] of alike) if (slotOf(id) >= 0) total.add(slotOf(id), likeness * weight);
  }
  for (const { id, times } of learned?.picksFor(query) ?? []) {
    // One pick for this very request brings an item close to the top. It takes a second to pass a good match.
    const best = top();
    if (slotOf(id) >= 0) total.raise(slotOf(id), best * (times > 1 || best < WEIGHTS.weak ? 1.5 : 0.95));
  }
  for (const [id, bonus] of exactMatches(query, index)) if (slotOf(id) >= 0) total.add(slotOf(id), bonus);
  return { wants, total };
}

export function hitsAt(slots: number[], total: Tally, { store, corpus }: Searchable): Hit[] {
  if (slots.length === 0) return [];
  const found = store.found(slots.map((slot) => corpus.ids[slot] ?? 0));
  return slots.flatMap((slot) => {
    const doc = found.get(corpus.ids[slot] ?? 0);
    const kind = KINDS[corpus.kinds[slot] ?? 0];
    return doc && kind ? [{ ...doc, kind, score: total.values[slot] ?? 0 }] : [];
  });
}

/** Reads ever further down, until no doc that is left could pass those found, whatever its factor, or pass `least`. */
async function hitsOfKind(
  kind: Kind,
  total: Tally,
  request: Request,
  index: Searchable,
  least: number,
): Promise<Hit[]> {
  const { limit, weigh } = request;
  const kept = new Map<string, Hit>();
  for (let seen = 0, count = limit * 2; ; seen = count, count *= 4) {
    const slots = total.best(count, ...rangeOf(index.corpus, kind), least);
    const hits = hitsAt(slots.slice(seen), total, index);
    const factors = hits.length > 0 ? await weigh?.(kind, hits) : [];
    for (const [at, hit] of hits.entries()) {
      hit.score *= factors?.[at] ?? 1;
      if (hit.score > (kept.get(hit.ref)?.score ?? 0)) kept.set(hit.ref, hit);
    }
    const newerFirst = (a: Hit, b: Hit) =>
      Number((b.date ?? "") > (a.date ?? "")) - Number((b.date ?? "") < (a.date ?? ""));
    const best = [...kept.values()].sort((a, b) => b.score - a.score || newerFirst(a, b)).slice(0, limit);
    const settled = (best[limit - 1]?.score ?? 0) >= (total.values[slots.at(-1) ?? 0] ?? 0) * 0.999;
    if (settled || slots.length < count || count >= MAX_CANDIDATES) return best;
  }
}

/** A kind with few docs, such as Roost's own alone, is less often what is wanted. */
const standingOf = (count: number) => 1 - (WEIGHTS.few * WEIGHTS.fewCount) / (WEIGHTS.fewCount + count);

type Placed = { hit: Hit; worth: number };
const byWorth = (a: Placed, b: Placed) => b.worth - a.worth;

/** Each further hit counts for less, which leaves room for those of other lists. */
function inTurn(list: Placed[], { lead, next, floor }: typeof WEIGHTS.likelyKind): Placed[] {
  return list
    .sort(byWorth)
    .map(({ hit, worth }, rank) => ({ hit, worth: worth * lead * Math.max(next ** rank, floor) }));
}

/**
 * The best hits. Among thousands of notes some match any request by chance, so the kinds that a request is less likely
 * to want share one turn among them, and yield to a hit of the others that matches as well.
 */
export async function find(request: Request, index: Searchable): Promise<Hit[]> {
  const { total } = scoreAll(request, index);
  const recalls = RECALLING.test(request.query);
  const wonders = WONDERING.some((pattern) => pattern.test(request.query));
  const kinds = KINDS.filter((kind) => kind === (request.kind ?? kind));
  const isLikely = (kind: Kind) => (kind === "tool" || kind === "skill") !== recalls || (kind === "memory" && wonders);
  const placedOf = async (kind: Kind, leastWorth: number): Promise<Placed[]> => {
    const standing = standingOf(index.corpus.counts[KINDS.indexOf(kind)] ?? 0);
    const hits = await hitsOfKind(kind, total, request, index, kind === "tool" ? 0 : leastWorth / standing);
    return hits.map((hit) => ({ hit, worth: hit.score * standing }));
  };
  const likely: Placed[] = [];
  for (const kind of kinds.filter(isLikely)) likely.push(...inTurn(await placedOf(kind, 0), WEIGHTS.likelyKind));
  // What could not pass these, even with the highest factor, is not read.
  const least = (likely.sort(byWorth)[request.limit - 1]?.worth ?? 0) / (WEIGHTS.otherKind.lead * MAX_FACTOR);
  const others: Placed[] = [];
  for (const kind of kinds.filter((each) => !isLikely(each))) others.push(...(await placedOf(kind, least)));
  const all = [...likely, ...inTurn(others, WEIGHTS.otherKind)].sort(byWorth).map(({ hit }) => hit);
  // However many notes match better, a tool that matches well is shown.
  const tool = all.findIndex(({ kind, score }) => kind === "tool" && score >= WEIGHTS.weak);
  if (request.limit > 2 && tool >= request.limit) all.copyWithin(request.limit - 1, tool, tool + 1);
  return all.slice(0, request.limit);
}
