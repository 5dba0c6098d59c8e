import * as z from "zod";
import { defineAction } from "../../core/action.ts";
import { explain } from "../../core/errors.ts";
import { searchSources } from "../../search/search.ts";
import { KINDS, type Kind } from "../../search/source.ts";
import { recordSearch } from "../../search/trail.ts";
import { WEIGHTS } from "../../search/weights.ts";
import { endpointOf } from "./settings.ts";
import { awaitTools, sources } from "./sources.ts";

export interface SearchHit {
  ref: string;
  kind: Kind;
  name?: string;
  /** The item's own text: a description, a note, a subject. */
  text: string;
  /** What follows the ref in a list of hits. */
  line: string;
  date?: string;
  score: number;
}

/** What to try next. It rides beside the array, which stays plain data. */
const advice = new WeakMap<SearchHit[], string[]>();

function adviceFor(query: string, kind: Kind | undefined, found: boolean): string {
  const words = /[^\0-\u024f\u2000-\u206f]/.test(query) ? "English keywords" : "other words";
  const steps = [`${words} for the action and its object`, kind && "no kind"];
  const browse = (kind ?? "tool") === "tool" && "read tool:<server> for its list";
  return `${found ? "Weak matches" : "No matches"}. Try ${[...steps, browse].filter(Boolean).join(", or ")}.`;
}

export const search = defineAction({
  name: "search",
  description: "Find tools, skills, notes, knowledge and mail.",
  input: z.object({
    query: z.string().describe("words in any language, or an exact name"),
    kind: z.enum(KINDS).optional().describe("only this kind"),
    limit: z.number().int().min(1).max(1000).default(5).describe("how many hits (default: 5)"),
  }),
  positionals: ["query"],
  examples: ['roost search "open a pull request"', "roost search 部署 --kind memory --limit 10"],
  readOnly: true,
  takesWords: true,
  async run({ query, kind, limit }, session) {
    if ((kind ?? "tool") === "tool") await awaitTools(session);
    const endpoint = await endpointOf(session).catch((error) => void session.say(explain(error)));
    const found = await searchSources(session, sources, { query, kind, limit }, endpoint);
    const ranks = new Map<Kind, number>();
    const hits = found.map((hit): SearchHit => {
      const { ref, kind, name, text, date, score } = hit;
      const rank = ranks.get(kind) ?? 0;
      ranks.set(kind, rank + 1);
      const line = sources.find((source) => source.kind === kind)?.describe(hit, rank) ?? "";
      return { ref, kind, name, text, line, date, score: Number(score.toPrecision(3)) };
    });
    const weak = (hits[0]?.score ?? 0) < WEIGHTS.weak;
    recordSearch(session, { query, kind, weak, refs: hits.slice(0, 20).map(({ ref }) => ref) });
    advice.set(hits, weak ? [adviceFor(query, kind, hits.length > 0)] : []);
    return hits;
  },
  text: (hits) => [...hits.map(({ ref, line }) => `${ref} ${line}`), ...(advice.get(hits) ?? [])].join("\n"),
});
