import type { Client } from "@modelcontextprotocol/client";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { refsFor, writeNotes, writeServers, writeSkill } from "../../test/search/library.ts";
import { callText } from "../../test/support/machine.ts";
import type { Bench, Row, Suite } from "../harness.ts";
import { generateNotes, writeGeneratedNotes } from "../search/notes.ts";
import {
  type Described,
  dayOf,
  type Finder,
  judge,
  type Labelled,
  readCatalogs,
  readRequests,
  readSet,
  splitUses,
  type Turn,
  toolFrom,
} from "../search/sets.ts";
import { stockFinder } from "../search/stock.ts";

/** With no `kind`, so Roost's own tools and skills compete too. */
function through(client: Client, prefix: string, more: object = {}): Finder {
  return async (query, limit) =>
    (await refsFor(client, query, { limit, ...more })).map((ref) => ref.replace(prefix, ""));
}

const stockOn = (docs: Described[]) =>
  stockFinder(docs.map(({ id, name, description }) => [id, `${name} ${description}`]));

async function hitRow(
  name: string,
  queries: Labelled[],
  limit: number,
  [ours, stock]: [Finder, Finder],
  atLeast?: number,
) {
  const rate = async (finder: Finder) => ((await judge(queries, limit, finder)).hits / queries.length) * 100;
  const baseline = { name: "stock FTS5", value: await rate(stock) };
  const target = atLeast ? { atLeast } : undefined;
  return { name: `${name}, hit@${limit}`, value: await rate(ours), unit: "%", baseline, target } satisfies Row;
}

async function toolSet(bench: Bench, name: string) {
  const { docs, queries } = readSet(bench.data(), name);
  const machine = bench.machine();
  writeServers(machine, { s: docs.map(toolFrom) });
  const client = await machine.mcp();
  const finders: [Finder, Finder] = [through(client, "tool:s/"), stockOn(docs)];
  return { client, queries, finders };
}

async function tools(bench: Bench): Promise<void> {
  const { client, queries, finders } = await toolSet(bench, "toole");
  bench.report(await hitRow("toole", queries, 5, finders, 70));
  const [used, others] = splitUses(queries, 3);
  for (const { query, relevant } of used) {
    await callText(client, "search", { query });
    await callText(client, "call_mcp_tool", { server: "s", tool: relevant[0] });
  }
  bench.report(await hitRow("toole, after three uses of each tool", others, 5, finders, 78));
  const chinese = await toolSet(bench, "acebench-zh");
  bench.report(await hitRow("acebench-zh", chinese.queries, 1, chinese.finders, 90));
}

async function skills(bench: Bench): Promise<void> {
  const { docs, queries } = readSet(bench.data(), "skillsbench-wide");
  const machine = bench.machine();
  for (const { id, description } of docs) writeSkill(machine, id, description, "", "wide");
  bench.report(
    await hitRow("skillsbench-wide", queries, 5, [through(await machine.mcp(), "skill:"), stockOn(docs)], 95),
  );
}

async function conversations(bench: Bench, headed: boolean): Promise<void> {
  const { docs, queries } = readSet<Turn>(bench.data(), "locomo");
  const recall = { ours: 0, stock: 0 };
  for (const pool of new Set(docs.map((turn) => turn.pool))) {
    const turns = docs.filter((turn) => turn.pool === pool);
    const machine = bench.machine();
    const lines = turns.map((turn, at) => {
      const heading = headed && turn.file !== turns[at - 1]?.file ? `\n## ${dayOf(turn)}\n\n` : "";
      return `${heading}- ${headed ? "" : `${dayOf(turn)} `}${turn.text.replace(/\s+/g, " ")} <!-- roost id=t${at} -->`;
    });
    writeNotes(machine, "conversation", lines);
    const client = await machine.mcp();
    const ours: Finder = async (query, limit) =>
      (await through(client, "memory:t")(query, limit)).map((at) => turns[Number(at)]?.id ?? "");
    const asked = queries.filter((query) => query.pool === pool);
    recall.ours += (await judge(asked, 10, ours)).recall / queries.length;
    recall.stock +=
      (await judge(asked, 10, stockFinder(turns.map(({ id, text }) => [id, text])))).recall / queries.length;
    await client.close();
  }
  bench.report({
    name: `locomo, ${headed ? "under dated headings" : "a date on each note and no headings"}, recall@10`,
    value: recall.ours,
    unit: "",
    baseline: { name: "stock FTS5", value: recall.stock },
    target: { atLeast: 1.3, ratio: true },
  });
}

async function everyday(bench: Bench): Promise<void> {
  const catalogs = readCatalogs(bench.data());
  const notes = generateNotes(bench.data(), 5000);
  const machine = bench.machine();
  writeServers(machine, catalogs);
  await machine.ok(["server", "refresh"]);
  writeGeneratedNotes(machine, notes);
  const client = await machine.mcp();
  const described = Object.entries(catalogs).flatMap(([server, list]) =>
    list.map(({ name, description }): [string, string] => [`${server}/${name}`, `${server} ${name} ${description}`]),
  );
  const stock = stockFinder([...described, ...notes.map(({ text }): [string, string] => ["", text])]);
  const requests = readRequests("held-out");
  for (const [language, atLeast] of [
    ["English", 90],
    ["Chinese", 80],
  ] as const) {
    const asked = requests.filter(({ query }) => /\p{Script=Han}/u.test(query) === (language === "Chinese"));
    const name = `${asked.length} held-out requests in ${language}`;
    bench.report(await hitRow(`${name}, among 5,000 notes`, asked, 5, [through(client, "tool:"), stock], atLeast));
    bench.report(
      await hitRow(`${name}, kind tool`, asked, 5, [
        through(client, "tool:", { kind: "tool" }),
        stockFinder(described),
      ]),
    );
  }
  let tokens = 0;
  for (const { query } of requests) tokens += countTokens(await callText(client, "search", { query, kind: "tool" }));
  bench.report({
    name: "five tool hits, mean",
    value: tokens / requests.length,
    unit: "tokens",
    target: { atMost: 300 },
  });
}

export const suite: Suite = async (bench) => {
  await tools(bench);
  await skills(bench);
  await conversations(bench, true);
  await conversations(bench, false);
  await everyday(bench);
};
