import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commandsIn, PLUGINS, sh, skill, workbench } from "./skill.ts";

const paper = skill("research-paper-writer");

test.each(readdirSync(PLUGINS))("Claude Code validates %s and loads its skills, without Roost", async (plugin) => {
  const on = workbench();
  const folder = join(on.root, "plain plugins", plugin);
  const quiet = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };
  expect((await sh(on, `claude plugin validate "${folder}"`, 0, quiet)).stdout).toMatch(/Validation passed\s*$/);
  const { stdout } = await sh(on, `claude --plugin-dir "${folder}" plugin details ${plugin}`, 0, quiet);
  for (const name of readdirSync(join(folder, "skills"))) expect(stdout).toContain(name);
});

test("each skill that shows a command has a test that runs them, and no knowledge file shows any", () => {
  const tests = readdirSync(import.meta.dirname).filter((name) => name.endsWith(".test.ts"));
  const source = tests.map((name) => readFileSync(join(import.meta.dirname, name), "utf8")).join("\n");
  const pages = (readdirSync(PLUGINS, { recursive: true }) as string[]).filter((path) => path.endsWith(".md"));
  const showing = pages.filter((path) => commandsIn(join(PLUGINS, path)).length > 0);
  expect(showing).toHaveLength(13);
  expect(showing.filter((path) => !source.includes(`"${path.split("/")[2]}"`))).toEqual([]);
});

test("the paper's citation check passes a real key and fails an invented one", async () => {
  const on = workbench();
  on.write("refs.bib", "@book{taocp, title={The Art of Computer Programming}, author={Knuth, Donald}, year=1968}");
  on.write("paper.md", "Sorting is old [@taocp], and takes $\\frac{n \\log n}{2}$ steps.");
  expect((await paper.run(on, /pandoc/)).stdout).toContain("(Knuth 1968)");
  on.write("paper.md", "Sorting is new [@nobody2030].");
  expect((await paper.run(on, /pandoc/, { code: 3 })).stderr).toContain("nobody2030");
});

paper.checkAllWereRun();
