import { join } from "node:path";
import { expect, test } from "vitest";
import { addTextBox, editWord, office } from "./documents.ts";
import { FIXTURES, sh, skill, workbench } from "./skill.ts";

const parser = skill("office-parser");

test("a long Word file is outlined, and its slices together hold every clause once", async () => {
  const on = workbench();
  const clauses = Array.from(
    { length: 30 },
    (_, at) => `# Clause ${at + 1}\n\n${`Term ${at + 1} binds 双方. `.repeat(50)}`,
  );
  on.write(
    "contract.md",
    `${clauses.join("\n\n")}\n\n| Fee | Due |\n|---|---|\n| 900 | May |\n\nNotice is thirty days.`,
  );
  await sh(on, "pandoc contract.md -o plain.docx");
  const tracked =
    '</w:t></w:r><w:del w:id="90" w:author="Editor"><w:r><w:delText>thirty</w:delText></w:r></w:del><w:r><w:t>';
  editWord(on, "plain.docx", "contract.docx", [["thirty", tracked]]);

  const { stdout: outline } = await parser.run(on, /outline/);
  expect(outline).toContain("contract.docx: 3 slices");
  const second = (await parser.run(on, /--slice 2/)).stdout;
  expect(second.length).toBeLessThan(12_100);
  expect(second.match(/^# .*/gm)).toEqual(outline.match(/(?<=^2\t).*/gm));
  const [first, third] = await Promise.all([1, 3].map((at) => parser.run(on, /--slice/, { more: `--slice ${at}` })));
  expect([first!.stdout, second, third!.stdout].join("").match(/^# Clause \d+/gm)).toEqual(
    clauses.map((text) => text.split("\n")[0]),
  );
  expect(third!.stdout).toMatch(/\| 900 +\| May/);
  expect(third!.stdout).toMatch(/class="deletion"[^>]*>thirty/);
  expect((await parser.run(on, /--slice/, { more: "--slice 9", code: 1 })).stderr).toContain("has 3 slices");
});

test("text in a box is read, once", async () => {
  const on = workbench();
  await sh(on, "echo Terms. | pandoc -o plain.docx");
  await addTextBox(on, "plain.docx", "contract.docx", "Late fees apply");
  const { stdout } = await parser.run(on, /--slice/, { more: "--slice 1" });
  expect(stdout.match(/Late fees apply/g)).toHaveLength(1);
});

test("a deck keeps its order, levels, tables and notes", async () => {
  const on = workbench();
  const filler = Array.from({ length: 9 }, (_, at) => `## Point ${at + 3}\n\ntext`).join("\n\n");
  on.write(
    "deck.md",
    `## 目标\n\n- Cut leaks\n  - by a [fifth](https://example.org/)\n\n::: notes\nPause here.\n:::\n\n## Costs\n\n| Item | Cost |\n|---|---|\n| Pumps | 100 |\n\n${filler}`,
  );
  await sh(on, "pandoc deck.md -o deck.pptx");
  const { stdout } = await parser.run(on, /deck/);
  expect(stdout).toContain(
    "## Slide 1: 目标\n\n- Cut leaks\n  - by a [fifth](https://example.org/)\n\n> Notes: Pause here.",
  );
  expect(stdout).toContain("| Item | Cost |\n| --- | --- |\n| Pumps | 100 |");
  expect(stdout.match(/Slide (\d+): Point \1$/gm)).toHaveLength(9);
});

test("a chart that an office suite saved gives its titles and data", async () => {
  const on = workbench();
  await office(on, "pptx", join(FIXTURES, "chart.fodp"));
  await sh(on, "mv chart.pptx deck.pptx");
  const { stdout } = await parser.run(on, /deck/);
  expect(stdout).toContain("Chart: 漏损 by year (axes: 万吨)");
  expect(stdout).toContain("| North | Last year | 14.5 |\n| North | This year | 11 |");
});

test("a workbook shows dates, formulas, and what is hidden", async () => {
  const on = workbench();
  await office(on, "xlsx", join(FIXTURES, "budget.fods"));
  const { stdout } = await parser.run(on, /--formulas/);
  expect(stdout).toContain("| 4 | 水泵 \\| pumps | 2026-02-01 | 100 | 0.333333333333333 `=C4/C6` |");
  expect(stdout).toContain("| 5 (hidden) | Reserve |  | 200 |  |\n| 6 | Total |  | 300 `=SUM(C4:C5)` |");
  expect(stdout).toContain("Merged: A1:D1\nComment on C4: Quote expires in May");
  expect(stdout).toContain("## Sheet: Rates (1 row, hidden)");
});

parser.checkAllWereRun();
