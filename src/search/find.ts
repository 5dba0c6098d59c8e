import { type Want, wantsOf } from "./query.ts";
import { bestOf, type HintsOf, score, type Tally } from "./score.ts";
import { type Found, KINDS, type Kind } from "./source.ts";
import type { Searchable } from "./view.ts";
import { WEIGHTS } from "./weights.ts";

/** The most that are looked at to find hits that are not hidden or weighed down. */
const MAX_CANDIDATES = 4096;
/** Above any score that words alone can give. */
const EXACT = 100;

export interface Hit extends Found {
  kind: Kind;
  /** About 1 for a doc that holds all of the query once, in rare words. */
  score: number;
}

export interface Request {
  query: string;
  kind?: Kind;
  limit: number;
  hintsOf?: HintsOf;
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

/** Scores every doc that matches, as a share of what the query asks for. */
export function scoreAll({ query, hintsOf, alike }: Request, index: Searchable): { wants: Want[]; total: Tally } {
  const wants = wantsOf(query, index);
  const total = score(wants, index, hintsOf);
  const asked = wants.reduce((sum, { weight }) => sum + weight, 0);
  let top = 0;
  for (const slot of total.slots.subarray(0, total.count)) {
    total.values[slot] = (total.values[slot] ?? 0) / asked;
    top = Math.max(top, total.values[slot]);
  }
  const add = (id: number, amount: number) => {
    const slot = index.corpus.slots[id];
    if (slot) total.add(slot - 1, amount);
  };
  // Meaning weighs as much as words do, and takes over where words found little.
  for (const [id, likeness] of alike ?? []) add(id, likeness * Math.max(top, 2 * WEIGHTS.weak));
  for (const [id, bonus] of exactMatches(query, index)) add(id, bonus);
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

/** Reads ever further down, until no doc that is left could pass those found, whatever its factor. */
async function hitsOfKind(kind: Kind, total: Tally, request: Request, index: Searchable): Promise<Hit[]> {
  const { limit, weigh } = request;
  const kept = new Map<string, Hit>();
  for (let seen = 0, count = limit * 3; ; seen = count, count *= 4) {
    const slots = bestOf(total, index.corpus, KINDS.indexOf(kind), count);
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

/** The best hits. Kinds take turns as their scores allow, so that many notes do not crowd out one tool. */
export async function find(request: Request, index: Searchable): Promise<Hit[]> {
  const { total } = scoreAll(request, index);
  const placed: { hit: Hit; worth: number }[] = [];
  for (const [at, kind] of KINDS.entries()) {
    if ((request.kind ?? kind) !== kind || !index.corpus.counts[at]) continue;
    for (const [rank, hit] of (await hitsOfKind(kind, total, request, index)).entries()) {
      placed.push({ hit, worth: hit.score * Math.max(WEIGHTS.sameKind ** rank, WEIGHTS.sameKindFloor) });
    }
  }
  return placed
    .sort((a, b) => b.worth - a.worth)
    .slice(0, request.limit)
    .map(({ hit }) => hit);
}
