import { expect, test } from "vitest";
import { laptop } from "./support.ts";

const hits = async (agent, query: string) =>
  (await agent.run("search", { query, kind: "memory" })).map(({ ref }) => ref);

test("a Chinese note is found by part of it, with its project, author and date", async () => {
  const { on, shop } = laptop();
  await on.ok(["remember", "今天玩成语接龙游戏"], { cwd: shop });
  expect(await on.ok(["search", "成语接龙"], { cwd: shop })).toMatch(
    /^memory:\w+ \[shop, laptop\/cli, \d{4}-\d\d-\d\d\] 今天玩/,
  );
});

test("a higher layer wins a tie, and another project's note comes last", async () => {
  const { on, agent, write } = laptop();
  const other = await agent("codex", { cwd: on.project("blog") }).remember("deploy deploy on tuesday");
  write("agents/a/b/memory.md", "- deploy on friday <!-- roost id=private -->\n");
  write("shared/memory.md", "- deploy on monday <!-- roost id=shared -->\n");
  expect(await hits(agent("codex"), "deploy")).toEqual(["memory:shared", "memory:private", other]);
});

test("replaced, forgotten and edited-away notes are neither found nor read", async () => {
  const { agent } = laptop();
  const [gemini, codex] = [agent("gemini"), agent("codex")];
  const replaced = await gemini.remember("heron one", { key: "bird" });
  const [forgotten, edited] = [await gemini.remember("heron two"), await gemini.remember("heron three")];
  expect(await hits(agent("codex"), "heron")).toHaveLength(3);
  const newest = await codex.remember("heron four", { key: "bird" });
  await codex.run("forget", { ref: forgotten });
  await codex.run("memory edit", { ref: edited, text: "stork" });
  expect([await hits(agent("codex"), "heron"), await hits(agent("codex"), "stork")]).toEqual([[newest], [edited]]);
  for (const ref of [replaced, forgotten]) await expect(codex.run("read", { ref })).rejects.toThrow();
});

test("neighbours lend words under a dated heading, and nowhere else", async () => {
  const { agent, write } = laptop();
  const notes = (id: string) =>
    `- Why did the ${id} export stop? <!-- roost id=${id}1 -->\n- The disk was full. <!-- roost id=${id}2 -->\n`;
  write("agents/a/b/memory.md", `## Misc\n${notes("otter")}## 2026年3月4日\n${notes("walrus")}`);
  expect(await hits(agent("codex"), "otter")).toEqual(["memory:otter1"]);
  expect(await hits(agent("codex"), "walrus")).toEqual(["memory:walrus1", "memory:walrus2"]);
});
