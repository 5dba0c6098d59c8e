import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { blocksIn, PLUGINS, sh, skill, workbench } from "./skill.ts";

const typst = skill("typst");
const knowledge = (name: string) => join(PLUGINS, "document-publishing/knowledge", name);

test("every example in the knowledge compiles with no warning", async () => {
  const on = workbench();
  expect((await typst.run(on, /--version/)).stdout).toMatch(/^typst \d/);
  expect((await typst.run(on, /fonts/)).stdout).toContain("Noto Serif CJK SC");
  const examples = ["typst-syntax.md", "typst-chinese.md"].flatMap((name) => blocksIn(knowledge(name), "typst"));
  expect(examples).toHaveLength(5);
  for (const example of examples) {
    on.write("main.typ", example);
    expect((await typst.run(on, /compile/)).stderr, example).toBe("");
  }
  expect(readdirSync(on.env.OUT!)).toContain("page-1.png");
  expect((await sh(on, "typst compile main.typ && pdftotext main.pdf -")).stdout).toMatch(/一、 ?研究背景/);
});

test("each example in the table of errors gives its message", async () => {
  const on = workbench();
  const rows = [...readFileSync(knowledge("typst-errors.md"), "utf8").matchAll(/^\| `(.+?)` \| `(.+?)` \|/gm)];
  expect(rows).toHaveLength(12);
  for (const [, message, example] of rows) {
    on.write("main.typ", example);
    expect.soft((await sh(on, "typst compile main.typ 2>&1 | cat; true")).stdout).toContain(message);
  }
});

typst.checkAllWereRun();
