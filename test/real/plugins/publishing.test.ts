import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8 } from "fflate";
import { expect, test } from "vitest";
import type { Machine } from "../../support/machine.ts";
import { addTextBox, copyReport, editWord, office, partOf, partsOf } from "./documents.ts";
import { FIXTURES, sh, skill, workbench } from "./skill.ts";

const [sync, publisher, archiver] = ["docx-template-sync", "typst-publisher", "typst-archiver"].map(skill);

const paragraph = (text: string, style = "BodyText") =>
  `<w:p><w:pPr><w:pStyle w:val="${style}"/></w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;
const paragraphWith = (text: string) => new RegExp(`<w:p>(?:(?!</w:p>).)*${text}.*?</w:p>`, "s");
const run = (text: string, settings = "") => `<w:r>${settings}<w:t xml:space="preserve">${text}</w:t></w:r>`;
const within = (xml: string) => `</w:t></w:r>${xml}<w:r><w:t xml:space="preserve">`;

/** The report, sent out in pandoc's own styles. */
async function sentReport(): Promise<Machine> {
  const on = workbench();
  await copyReport(on);
  on.write(
    "template.typ",
    '#let template(title: none, body) = {\n  set document(title: title)\n  set heading(numbering: "1.1")\n  std.title(title)\n  body\n}\n',
  );
  await sh(on, "pandoc -o reference.docx --print-default-data-file reference.docx");
  await publisher.run(on, / docx /);
  await publisher.run(on, /^cp/);
  return on;
}

test("a sample's look reaches both the PDF and the Word file, and its text reaches neither", async () => {
  const on = workbench();
  await Promise.all([office(on, "docx", join(FIXTURES, "sample.fodt")), copyReport(on)]);
  await sync.run(on, /fingerprint/);
  const style = JSON.parse(on.read("style.json"));
  expect(style).toMatchObject({
    language: "zh",
    page: { width: 595.3, margins: { top: 72, left: 90, right: 80 }, numbered: true },
    body: { font: "Times New Roman", eastAsiaFont: "宋体", size: 12, firstLineIndent: 24, line: { multiple: 1.5 } },
    headings: [{ eastAsiaFont: "黑体", size: 16, color: "#1f4e79", numbering: { text: "第%1章" } }, { size: 14 }],
  });
  await sync.run(on, / reference /);
  const reference = Object.values(partsOf(on, "reference.docx"))
    .map((bytes) => strFromU8(bytes))
    .join("");
  expect(reference).not.toContain("机密");
  expect((await sync.run(on, / typst /)).stdout).toContain("no font named 宋体: using Noto Serif CJK SC");

  const { stdout } = await publisher.run(on, / pdf /);
  expect(readdirSync(/Pages to look at: (.*)/.exec(stdout)![1]!)).toContain("page-1.png");
  const pdf = (await sh(on, "pdftotext -bbox main.pdf -")).stdout;
  expect(pdf).toMatch(/xMin="90\.0+"[^>]*>第一章/);
  expect(pdf).toMatch(/xMin="114\.0+"[^>]*>今年全市/);

  await publisher.run(on, / docx /);
  await office(on, "pdf", "main.docx", "drawn");
  const drawn = (await sh(on, "pdftotext -layout drawn/main.pdf -")).stdout.replace(/ +/g, "");
  for (const text of ["第一章概述", "第二章下一步", "见表1和图1", "图1夜间流量的变化", "水务研究所"])
    expect(drawn).toContain(text);
  await sh(on, "cp main.docx sample.docx && rm style.json");
  await sync.run(on, /fingerprint/);
  const again = JSON.parse(on.read("style.json"));
  expect([again.page, again.body, again.headings.slice(0, 2)]).toEqual([style.page, style.body, style.headings]);
});

test("the PDF check finds a missing font, a missing character and text off the page", async () => {
  const on = workbench();
  on.write(
    "main.typ",
    `#set text(font: "No Such Font")\nA \\u{10FFFD} box.\n\n#box(width: 30cm)[${"wide words ".repeat(20)}]`,
  );
  const { stdout } = await publisher.run(on, / pdf /, { code: 1 });
  for (const fault of ["unknown font family", "could not be displayed", "edge of the paper"])
    expect(stdout).toContain(fault);

  const before = readFileSync(join(on.home, "main.pdf"));
  on.write("main.typ", "New words.");
  expect((await publisher.run(on, / pdf /)).stdout).toMatch(/\+New words\.[\s\S]*Not written/);
  expect(readFileSync(join(on.home, "main.pdf"))).toEqual(before);
  await publisher.run(on, / pdf /, { more: "--write" });
  expect((await sh(on, "pdftotext main.pdf -")).stdout).toContain("New words.");
});

test("the Word check passes a table of contents and a bibliography, and finds what pandoc drops", async () => {
  const on = workbench();
  await sh(on, "pandoc -o reference.docx --print-default-data-file reference.docx");
  on.write("refs.bib", "@book{taocp, title={The Art of Computer Programming}, author={Knuth, Donald}, year=1968}");
  const head = '#set heading(numbering: "1.")\n#outline()\n\n= Methods <how>\n\nSee @how and @taocp.\n\n';
  on.write("main.typ", `#set text(lang: "zh")\n${head}#bibliography("refs.bib")`);
  await publisher.run(on, / docx /);
  const xml = partOf(on, "main.docx", "word/document.xml");
  for (const text of ["小节", "Knuth 1968", "目录", "参考文献"]) expect(xml).toContain(text);

  on.write(
    "main.typ",
    "#show heading: it => block(it.body)\n= Methods\n\n#set page(background: [A draft for the board only])\nText.",
  );
  const { stdout } = await publisher.run(on, / docx /, { code: 1 });
  expect(stdout).toContain("Typst sets 1 headings, and the Word file has 0");
  expect(stdout).toContain('lacks: "A draft for the board only"');
});

test("edits saved by a word processor come back, and nothing else in the source moves", async () => {
  const on = await sentReport();
  const author = 'w:author="Editor" w:date="2026-01-01T00:00:00Z"';
  editWord(on, "main.docx", "edited.docx", [
    ["四十公里", "四十五公里"],
    [
      "fifth",
      within(
        `<w:del w:id="91" ${author}><w:r><w:delText>fifth</w:delText></w:r></w:del><w:ins w:id="92" ${author}>${run("quarter")}</w:ins>`,
      ),
    ],
    ["is low", `is ${within(run("very", "<w:rPr><w:i/></w:rPr>"))} low`],
    ["before tax", "after tax"],
    [paragraphWith("This paragraph says nothing"), ""],
    [/(>South<.*?>)18</s, "$119<"],
    ["Loss rate by district", "Losses by district"],
    ["计算方法", "计算口径"],
    [
      paragraphWith("明年计划"),
      `$&${paragraph("Ask ops@example.org about #7, at $$5 each.")}${paragraph("风险", "Heading2")}`,
    ],
    ["not yet approved", `now approved${within('<w:r><w:commentReference w:id="0"/></w:r>')}`],
    [
      /<w:comments([^>]*?) ?\/>/,
      `<w:comments$1><w:comment w:id="0" ${author}>${paragraph("By whom?")}</w:comment></w:comments>`,
    ],
  ]);
  await office(on, "docx", "edited.docx", "saved");
  await sh(on, "mv saved/edited.docx .");
  // The author has gone on working meanwhile.
  const source = on.read("main.typ").replace("Read the meters monthly", "Read the meters weekly");
  const plans = on.read("plans.typ");
  on.write("main.typ", source);

  const preview = (await archiver.run(on, /edited.docx$/)).stdout;
  expect(preview).toContain("+== 计算口径");
  expect(preview).toContain("Comment by Editor: By whom?\n  on: The budget is now approved.");
  expect(on.read("main.typ")).toBe(source);

  await archiver.run(on, /--write/);
  const merged = source
    .replace("四十公里", "四十五公里")
    .replace("\nLeaks fell by a fifth", "\nLeaks fell by a quarter")
    .replace("is low", "is _very_ low")
    .replace("before tax", "after tax")
    .replace("This paragraph says nothing and will be struck out.\n\n", "")
    .replace("[South], [18]", "[South], [19]")
    .replace("Loss rate by district", "Losses by district")
    .replace("计算方法", "计算口径");
  expect(on.read("main.typ")).toBe(merged);
  const added = "传感器。\n\nAsk ops\\@example.org about \\#7, at \\$$5 each.\n\n== 风险";
  expect(on.read("plans.typ")).toBe(plans.replace("传感器。", added).replace("not yet", "now"));
  await archiver.run(on, /^typst/);
  expect((await sh(on, 'pdftotext "$OUT/check.pdf" -')).stdout).toContain("Ask ops@example.org about #7, at $5 each.");

  await archiver.run(on, /--write/, { code: 1 });
  expect(on.read("main.typ")).toBe(merged);
});

test("a clash, and an edit to generated text, are left for the agent", async () => {
  const on = await sentReport();
  editWord(on, "main.docx", "edited.docx", [
    ["monthly", "daily"],
    ["Riverside", "Lakeside"],
    ["漏损报告", "漏损年报"],
  ]);
  const source = on.read("main.typ").replace("monthly", "weekly");
  on.write("main.typ", source);
  const { stdout } = await archiver.run(on, /--write/, { code: 1 });
  const line = source.split("\n").findIndex((text) => text.includes("weekly")) + 1;
  expect(stdout).toContain(`near main.typ:${line}:`);
  expect(stdout).toContain("was: - Read the meters monthly\n  now: - Read the meters daily");
  expect(stdout).toContain("3 changes: 0 placed, 0 there already, 3 by hand.");
  expect(on.read("main.typ")).toBe(source);
});

test("a text box is never dropped in silence", async () => {
  const on = await sentReport();
  await addTextBox(on, "main.docx", "edited.docx", "Not for release");
  expect((await archiver.run(on, /--write/, { code: 1 })).stdout).toContain("now: (in a text box) Not for release");
  await sh(on, "mv edited.docx letter.docx");
  expect((await archiver.run(on, /convert/)).stdout).toContain("to place by hand: Not for release");
});

test("a Word file with no source becomes Typst that compiles", async () => {
  const on = await sentReport();
  await sh(on, "cp main.docx letter.docx");
  await archiver.run(on, /convert/);
  expect(existsSync(join(on.home, "letter-media"))).toBe(true);
  const { stdout } = await sh(on, "typst compile letter.typ && pdftotext letter.pdf -");
  for (const text of ["供水管网漏损报告", "Log the pressure hourly", "before tax"]) expect(stdout).toContain(text);
});

for (const each of [sync, publisher, archiver]) each.checkAllWereRun();
