import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { machine } from "../support/fixtures.ts";
import { type Machine, ROOST } from "../support/machine.ts";
import { refsFor, writeNotes, writeSkill } from "./library.ts";

const folderOf = (laptop: Machine) => join(laptop.roostHome, "index");
const indexOf = (laptop: Machine) =>
  join(folderOf(laptop), readdirSync(folderOf(laptop)).find((name) => name.endsWith(".db"))!);
const refs = async (laptop: Machine, query: string, kind = "memory") =>
  (await laptop.json(["search", query, "--kind", kind])).map(({ ref }: any) => ref);
const manyNotes = Array.from({ length: 2500 }, (_, at) => `- entry w${at} <!-- roost id=n${at} -->`);

test("the very next search sees each edit, among enough skills for their folders to be watched", async () => {
  const laptop = machine();
  for (let at = 0; at < 60; at++) writeSkill(laptop, `skill-${at}`, "Filler.", "", "many");
  const client = await laptop.mcp();
  const found = (query: string) => refsFor(client, query, { kind: "skill" });
  for (let round = 0; round < 2; round++) expect(await found("axolotl")).toEqual([]);

  const file = writeSkill(laptop, "skill-7", "Keeps an axolotl.", "", "many");
  expect(await found("axolotl")).toEqual(["skill:skill-7"]);
  renameSync(dirname(file), `${dirname(file)}0`);
  expect(await found("axolotl")).toEqual(["skill:skill-70"]);
  rmSync(`${dirname(file)}0`, { recursive: true });
  expect(await found("axolotl")).toEqual([]);
  writeSkill(laptop, "newt", "Not an axolotl.");
  expect(await found("axolotl")).toEqual(["skill:newt"]);
  writeSkill(laptop, "newt", "Only a newt.");
  expect(await found("axolotl")).toEqual([]);

  laptop.write("elsewhere/SKILL.md", "---\nname: linked\ndescription: Far away.\n---\n");
  symlinkSync(join(laptop.home, "elsewhere"), join(laptop.nest, "skills/linked"), "junction");
  await found("axolotl");
  appendFileSync(join(laptop.home, "elsewhere/SKILL.md"), "axolotl");
  expect(await found("axolotl")).toEqual(["skill:linked"]);
});

test("each command sees edits and deletions in a large nest", async () => {
  const laptop = machine();
  const file = writeNotes(laptop, "many", manyNotes);
  for (let round = 0; round < 2; round++) expect(await refs(laptop, "w77")).toEqual(["memory:n77"]);
  writeNotes(laptop, "many", manyNotes.with(77, "- entry x77 <!-- roost id=n77 -->"));
  expect([await refs(laptop, "w77"), await refs(laptop, "x77"), await refs(laptop, "w78")]).toEqual([
    [],
    ["memory:n77"],
    ["memory:n78"],
  ]);
  rmSync(file);
  expect(await refs(laptop, "x77")).toEqual([]);
});

test.each([
  ["deleted", (file: string) => rmSync(file)],
  ["deleted with its folder", (file: string) => rmSync(dirname(file), { recursive: true })],
  ["overwritten", (file: string) => writeFileSync(file, "not a database ".repeat(999))],
  ["emptied", (file: string) => writeFileSync(file, "")],
  ["damaged within", (file: string) => writeFileSync(file, readFileSync(file).fill(7, 8192))],
])("an index that is %s comes back", async (_, damage) => {
  const laptop = machine();
  writeNotes(laptop, "many", manyNotes);
  await refs(laptop, "w1");
  damage(indexOf(laptop));
  const { stdout, stderr } = await laptop.roost(["search", "w2"]);
  expect([stdout.split(" ")[0], stderr]).toEqual(["memory:n2", ""]);
  expect(await laptop.json(["index"])).not.toHaveProperty("inMemory");
});

// Windows does not let an open file be deleted.
test.skipIf(process.platform === "win32")(
  "a running session and a command go on when the index is deleted",
  async () => {
    const laptop = machine();
    const file = writeNotes(laptop, "many", manyNotes);
    const client = await laptop.mcp();
    await refsFor(client, "w1");
    rmSync(indexOf(laptop));
    appendFileSync(file, "- pangolin <!-- roost id=p -->\n");
    expect([await refs(laptop, "pangolin"), await refsFor(client, "pangolin"), await refs(laptop, "w5")]).toEqual([
      ["memory:p"],
      ["memory:p"],
      ["memory:n5"],
    ]);
  },
);

test("processes that start at once build one index between them", async () => {
  const laptop = machine();
  writeNotes(laptop, "many", manyNotes);
  const found = await Promise.all([0, 1, 2, 3, 4, 5].map((at) => refs(laptop, `w${at}`)));
  expect(found).toEqual([0, 1, 2, 3, 4, 5].map((at) => [`memory:n${at}`]));
  expect((await laptop.json(["index"])).counts.memory).toBe(2500);
});

test("a process killed while it indexes leaves nothing in the way", async () => {
  const laptop = machine();
  for (let file = 0; file < 20; file++)
    writeNotes(
      laptop,
      `bulk-${file}`,
      manyNotes.map((_, at) => `- bulk ${file} ${at}`),
    );
  writeNotes(laptop, "many", manyNotes);
  const child = spawn(process.execPath, [ROOST, "search", "w1"], { env: laptop.env, cwd: laptop.home });
  const closed = once(child, "close");
  const written = () => statSync(`${indexOf(laptop)}-wal`).size > 200_000;
  await expect.poll(() => child.exitCode !== null || written(), { interval: 5 }).toBe(true);
  child.kill("SIGKILL");
  await closed;
  expect(await laptop.json(["index"])).toMatchObject({ counts: { memory: 52_500 } });
  expect(await refs(laptop, "w1")).toEqual(["memory:n1"]);
});

test("where no index can be written, search works from memory and doctor says so", async () => {
  const laptop = machine();
  writeSkill(laptop, "knots", "Tie a bowline.");
  writeFileSync(folderOf(laptop), "in the way");
  expect(await refs(laptop, "bowline", "skill")).toEqual(["skill:knots"]);
  expect((await laptop.roost(["doctor"])).stdout).toContain("cannot be written");
});

test("one unreadable file hides nothing else, and is named", async () => {
  const laptop = machine();
  laptop.write(".roost/nest/knowledge/bad.md", Buffer.from([0x23, 0x20, 0xff, 0xc0]));
  laptop.write(".roost/nest/knowledge/good.md", "# Knots\n\nTie a bowline.\n");
  mkdirSync(join(laptop.nest, "skills/odd/SKILL.md"), { recursive: true });
  const { stdout, stderr } = await laptop.roost(["search", "bowline"]);
  expect(stdout).toMatch(/^knowledge:good/);
  expect(stderr).toMatch(/Not searched: .*bad\.md/);
});

// Windows lets only some accounts make a link to a file.
test.skipIf(process.platform === "win32")("a skill that cannot even be listed hides no other", async () => {
  const laptop = machine();
  writeSkill(laptop, "knots", "Tie a bowline.");
  mkdirSync(join(laptop.nest, "skills/loop"));
  symlinkSync("SKILL.md", join(laptop.nest, "skills/loop/SKILL.md"));
  const { stdout, stderr } = await laptop.roost(["search", "bowline"]);
  expect(stdout).toMatch(/^skill:knots/);
  expect(stderr).toMatch(/Not searched: .*loop/);
});
