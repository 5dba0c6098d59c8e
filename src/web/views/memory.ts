import { estimateTokenCount } from "tokenx";
import * as z from "zod";
import { connectedHosts } from "../../hosts/state.ts";
import { catalogOf, counts, idOf } from "../../memory/catalog.ts";
import { compose } from "../../memory/context/compose.ts";
import { gather } from "../../memory/context/gather.ts";
import { addressesIn, LAYERS } from "../../memory/layout.ts";
import { described } from "../../memory/showing.ts";
import { identityOf } from "../../nest/identity.ts";
import { define } from "../operation.ts";

/** What notes can be narrowed by, each with its count, and the agents whose context can be shown. */
export const facets = define(z.object({}), (_, session) => {
  const notes = [...new Map(catalogOf(session).notes.flatMap((one) => (counts(one) ? [[one.id, one]] : []))).values()];
  const tally = (pick: (one: (typeof notes)[number]) => string | undefined) => {
    const totals = new Map<string | undefined, number>();
    for (const one of notes) totals.set(pick(one), (totals.get(pick(one)) ?? 0) + 1);
    return [...totals].flatMap(([name, total]) => (name ? { name, total } : [])).sort((a, b) => b.total - a.total);
  };
  const local = [...connectedHosts(session), undefined].map((host) => identityOf({ ...session, host }).address);
  const rank = (name: string) => (LAYERS as readonly string[]).indexOf(name);
  return {
    layers: tally(({ layer }) => layer).sort((a, b) => rank(a.name) - rank(b.name)),
    projects: tally(({ project }) => project ?? "global"),
    agents: tally(({ layer, author }) => (layer === "private" ? author : undefined)),
    readers: [...new Set([...local, ...addressesIn(session.nest)])],
  };
});

export const note = define(z.object({ ref: z.string() }), ({ ref }, session) => {
  const id = idOf(ref);
  const found = catalogOf(session).notes.find((one) => one.id === id && counts(one));
  return found ? described(found) : null;
});

/** `roost context`, as any agent would be given it in any project. */
export const context = define(z.object({ agent: z.string(), project: z.string() }), ({ agent, project }, session) => {
  const [ROOST_HOST, ROOST_AGENT] = agent.split("/");
  const asAgent = { ...session, cwd: session.userHome, env: { ...session.env, ROOST_HOST, ROOST_AGENT } };
  const composed = compose(gather(asAgent, project || undefined));
  return { ...composed, tokens: estimateTokenCount(composed.text) };
});
