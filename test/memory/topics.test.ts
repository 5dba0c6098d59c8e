import { basename } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { notesIn, subjectOf } from "../../src/memory/note.ts";
import { splitNotes } from "../../src/nest/notes.ts";
import { laptop } from "./support.ts";

const FOLDER = "agents/laptop/codex";
const limits = (lines: number) =>
  `| File | Max lines |\n|---|---|\n| agents/<host>/<agent-id>/memory.md | ${lines} |\n`;

test("a file past 200 lines splits into topics, with nestwork's index", async () => {
  const { agent, files, read, write } = laptop();
  const codex = agent("codex");
  const head = "# MEMORY -- laptop/codex\n\n> Private.\n\n---\n\n";
  write(`${FOLDER}/memory.md`, `${head}## 偏好\n\nA paragraph\nof two lines.\n\n- tea\n  - green\n`);
  const refs = [];
  for (let number = 0; number < 230; number++)
    refs.push(await codex.remember(`note ${number}`, { global: number % 9 === 0 }));

  const index = read(`${FOLDER}/memory.md`);
  expect(index.startsWith(head)).toBe(true);
  expect(index.split("\n").length).toBeLessThan(200);
  const topics = Object.entries(files(FOLDER)).filter(([path]) => basename(path) !== "memory.md");
  expect(topics.map(([path]) => basename(path)).sort()).toEqual([
    "about-偏好.md",
    "general.md",
    "project-shop.2.md",
    "project-shop.md",
  ]);
  for (const [path, text] of topics) {
    const [, description, updated] = /^---\ndescription: (.+)\nupdated: (.+)\n---\n/.exec(text);
    const [name, bytes] = [basename(path), Buffer.byteLength(text)];
    expect(bytes).toBeLessThanOrEqual(16_384);
    expect(index).toContain(
      `- [\`${name}\`](${name}) — ${description} (${updated}, ${(bytes / 1024).toFixed(1)} KB)\n`,
    );
  }
  expect(read(`${FOLDER}/about-偏好.md`)).toContain("## 偏好\n\nA paragraph\nof two lines.\n\n- tea\n  - green\n");
  const { notes } = await codex.run("memory list", { limit: 1000 });
  expect(notes.map(({ ref }) => ref)).toEqual(expect.arrayContaining(refs));
  expect(notes).toHaveLength(232);
});

test("an index keeps its own comment line, and follows a topic that the agent edited", async () => {
  const { agent, read, write } = laptop();
  write(
    `${FOLDER}/memory.md`,
    "Top\n<!-- nestwork:topic-index:begin -->\n<!-- older -->\n<!-- nestwork:topic-index:end -->\nEnd\n",
  );
  const writes = [write(`${FOLDER}/git.md`, `---\ndescription: "Git: habits"\n---\n`.padEnd(256, "x"))];
  await agent("codex").hook("post-tool", { tool: { name: "Write", input: {}, writes } });
  expect(read(`${FOLDER}/memory.md`)).toBe(
    "Top\n<!-- nestwork:topic-index:begin -->\n<!-- older -->\n\n- [`git.md`](git.md) — Git: habits (0.2 KB)\n\n<!-- nestwork:topic-index:end -->\nEnd\n",
  );
});

test("splitting any file keeps each note once, with its id, text and date", async () => {
  const { agent, files, write } = laptop();
  write("queen/limits.md", limits(10));
  const shapes = [
    "- item N",
    "1. step N\n   more",
    "para N\nwraps\n",
    "\n```\ncode N\n```\n",
    "## Topic N",
    "## 2026-03-04",
    "\n<!-- c -->",
    "\n| a | N |\n",
    "* 2026-01-02 dated N\r",
    "### Build",
    "### Notes",
    "#### deep N",
    "# Title N",
    "- own N <!-- roost id=iN at=2026-05-05 project=p -->",
  ];
  const samples = fc.sample(fc.array(fc.constantFrom(...shapes), { minLength: 25, maxLength: 60 }), {
    seed: 7,
    numRuns: 25,
  });
  for (const [run, sample] of samples.entries()) {
    const folder = `agents/laptop/a${run}`;
    const text = `${sample.map((shape, number) => shape.replaceAll("N", `${run}x${number}`)).join("\n")}\n`;
    write(`${folder}/memory.md`, text);
    await agent(`a${run}`).remember("last");
    const marks = (all: string[]) =>
      all
        .flatMap((file) => notesIn({ path: "", file: "", layer: "private" }, file))
        .flatMap((note) => (note.text === "last" ? [] : `${note.id} ${note.text} ${subjectOf(note)}`));
    expect(Object.keys(files(folder)).length).toBeGreaterThan(1);
    expect(marks(Object.values(files(folder))).sort()).toEqual(marks([text]).sort());
  }
});

test("processes that write and split at once lose and double nothing", async () => {
  const { on, shop, files, write } = laptop();
  write("queen/limits.md", limits(12));
  const clients = await Promise.all([0, 1, 2].map(() => on.mcp(["--host", "codex"], { cwd: shop })));
  const texts = clients.map((_, client) => Array.from({ length: 50 }, (_, number) => `note ${client}.${number};`));
  await Promise.all(
    clients.map(async (client, at) => {
      for (const text of texts[at]) await client.callTool({ name: "remember", arguments: { text } });
    }),
  );
  const written = Object.values(files(FOLDER)).flatMap(splitNotes);
  expect(written.map(({ text }) => text).sort()).toEqual(texts.flat().sort());
});

test("a project file past 150 lines keeps its handoff, and links to its other sections", async () => {
  const { agent, read, write } = laptop();
  const log = `## Log\n${"- a step\n".repeat(150)}\`\`\`sh\n## not a heading\n\`\`\`\n`;
  write("projects/shop.md", `# Shop\n\n${log}\n## Current Goal\nsell\n\n## Topics\n- [Old](shop/old.md)\n`);
  await agent("codex").run("handoff", { next: "ship" });
  expect(read("projects/shop/about-log.md")).toBe(`<!-- roost project=github.com/acme/shop -->\n\n${log}`);
  expect(read("projects/shop.md")).toMatch(
    /^# Shop\n[^L]*sell\n.*ship\n<!--.*-->\n\n## Topics\n- \[Old\]\S+\n- \[Log\]\(shop\/about-log.md\)\n$/s,
  );
  expect(await agent("gemini").context()).toMatch(/sell.*ship/s);
});

test("what nestwork's scripts read by position or by a fixed line is where they look", async () => {
  const { agent, read, write } = laptop();
  await agent("codex").remember("first note");
  expect(read(`${FOLDER}/memory.md`).split("\n").slice(3).join()).toContain("first note");

  write("agents/laptop/kimi/memory.md", "# MEMORY -- laptop/kimi\r\n\r\n> a\r\n\r\n---\r\n\r\n_No memory yet._\r\n");
  await agent("kimi").remember("second note");
  expect(read("agents/laptop/kimi/memory.md")).not.toContain("No memory yet");
  expect(await agent("kimi").notes()).toEqual(["second note", "first note"]);

  await agent("codex").run("handoff", { goal: "Ship it" });
  expect(read("projects/shop.md")).toContain("## Current Goal\nShip it\n");

  write(`${FOLDER}/memory.md`, "<!-- nestwork:topic-index:begin -->\n<!-- nestwork:topic-index:end -->\n");
  const writes = [write(`${FOLDER}/git.md`, '---\ndescription: When to say "no"\n---\n')];
  await agent("codex").hook("post-tool", { tool: { name: "Write", input: {}, writes } });
  expect(read(`${FOLDER}/memory.md`)).toContain('— When to say "no (');
});
