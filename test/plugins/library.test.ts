import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { machine } from "../support/fixtures.ts";
import { type Machine, REPO, type RunOptions } from "../support/machine.ts";

const HELPERS = {
  office: "document-publishing/skills/office-parser",
  publish: "document-publishing/skills/typst-publisher",
  release: "devops-curator/skills/release-curator",
  "svg-skill": "frontend-design/skills/svg-skill-curator",
  theme: "frontend-design/skills/web-theme-curator",
};

const helper = (on: Machine, name: keyof typeof HELPERS, args: string[], options?: RunOptions) =>
  on.run(process.execPath, [join(REPO, "library/plugins", HELPERS[name], "scripts", `${name}.mjs`), ...args], options);

test("all 23 shipped skills lint clean, routing examples included, and none competes with another", async () => {
  const on = machine();
  const said = async (...args: string[]) => {
    const { code, stdout, stderr } = await on.roost(["skill", ...args, join(REPO, "library")]);
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  };
  expect(await said("lint")).toContain("23 skills");
  expect(await said("overlap", "--check")).toContain("23 skills");
});

test("the five plugins are lazy, and their skills and knowledge are found by search", async () => {
  const on = machine();
  const plugins = await on.ok(["plugin", "list"]);
  expect(plugins.match(/^\S+-\S+ +.*\blazy\b/gm)).toHaveLength(5);
  expect((await on.json(["search", "生成 LRC 歌词", "--kind", "skill"]))[0].ref).toBe("skill:ai-lyrics-aligner");
  const [hit] = await on.json(["search", "typst unclosed delimiter", "--kind", "knowledge"]);
  expect(await on.ok(["read", hit.ref])).toContain("escape a literal");
});

test("a missing tool gets its install line", async () => {
  const on = machine();
  on.write("main.typ", "Hello");
  const { code, stderr } = await helper(on, "publish", ["pdf", "main.typ", "main.pdf"], { env: { PATH: on.home } });
  expect(code).toBe(1);
  expect(stderr).toMatch(/^typst is not installed.*\nInstall it: \w+ install .*typst/i);
});

test("a file is replaced only with --write, after its diff, and keeps its BOM and line ends", async () => {
  const on = machine();
  const before = "\uFEFF# Log\r\n\r\n## 1.0.0\r\n";
  const file = on.write("CHANGELOG.md", before);
  on.write("notes.md", "- New.");
  const args = ["changelog", "1.1.0", "notes.md"];
  expect((await helper(on, "release", args)).stdout).toMatch(/\+- New\.[\s\S]*Not written/);
  expect(readFileSync(file, "utf8")).toBe(before);
  expect((await helper(on, "release", [...args, "--write"])).stdout).toContain("+- New.");
  expect(readFileSync(file, "utf8")).toMatch(
    /^\uFEFF# Log\r\n\r\n## 1\.1\.0 - \S+\r\n\r\n- New\.\r\n\r\n## 1\.0\.0\r\n$/,
  );
});

test.each([
  [["v1.9.0", "v1.10.0"], ["fix: a"], [], "Next: v1.10.1 (patch)"],
  [["v1.2.0"], ["refactor: a\n\nBREAKING CHANGE: gone"], [], "Next: v2.0.0 (major)"],
  [["v0.4.2"], ["feat(api)!: a"], [], "Next: v0.5.0 (minor)"],
  [["v1.2.0", "v1.3.0-rc.1"], ["feat：新功能"], ["--pre", "rc"], "Next: v1.3.0-rc.2 (minor)"],
  [["v1.2.0"], ["Rewrite everything"], [], "This is a floor"],
  [["v1.2.0"], ["docs: a"], [], "Next: none"],
  [["1.2.0"], ["fix: a"], [], 'Add --prefix ""'],
  [["v2.3.1", "v2.4"], ["fix: a"], [], "Last release: v2.4\nNext: v2.4.1"],
  [[], [], [], "Next: v0.1.0"],
])("after the tags %j and the commits %j", async (tags, commits, flags, expected) => {
  const on = machine();
  const cwd = on.project("app");
  on.git(cwd, "commit", "--allow-empty", "-m", "Start");
  for (const tag of tags) on.git(cwd, "tag", tag);
  for (const message of commits) on.git(cwd, "commit", "--allow-empty", "-m", message);
  const { stdout, stderr } = await helper(on, "release", ["next", ...flags], { cwd });
  expect(stdout + stderr).toContain(expected);
});

test("with no tag, the version comes from the manifest", async () => {
  const on = machine();
  const cwd = on.project("app");
  on.write(join(cwd, "pyproject.toml"), '[project]\nversion = "2.4.1"\n');
  on.git(cwd, "commit", "--allow-empty", "-m", "Start");
  expect((await helper(on, "release", ["next"], { cwd })).stdout).toContain("Next: v2.4.1, as pyproject.toml says");
  expect((await helper(on, "release", ["next", "--level", "minor"], { cwd })).stdout).toContain("Next: v2.5.0");
});

const relation = (id: string, type: string, target: string) =>
  `<Relationship Id="${id}" Type="t/${type}" Target="${target}"/>`;
const zipOf = (parts: Record<string, string>) =>
  zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));

test("a slide's SmartArt keeps its order and nesting, and its charts their dates, groups and percentages", async () => {
  const on = machine();
  const points = (...values: unknown[]) =>
    values.map((value, at) => (value ? `<pt idx="${at}"><v>${value}</v></pt>` : "")).join("");
  const numbers = (code: string, ...values: number[]) =>
    `<numRef><numCache><formatCode>${code}</formatCode>${points(...values)}</numCache></numRef>`;
  const chart = (series: string) => `<chartSpace><chart><plotArea><ser>${series}</ser></plotArea></chart></chartSpace>`;
  const node = (id: number, text: string) => `<pt modelId="${id}"><t><p><r><t>${text}</t></r></p></t></pt>`;
  const link = (from: number, to: number, order: number) => `<cxn srcId="${from}" destId="${to}" srcOrd="${order}"/>`;
  const graphics = {
    dates: chart(`<cat>${numbers("m/d/yy", 46023)}</cat><val>${numbers("0%", 0.125)}</val>`),
    groups: chart(
      `<cat><lvl>${points("Q3", "Q4", "Q1")}</lvl><lvl>${points(2025, "", 2026)}</lvl></cat><val>${numbers("0", 7, 8, 9)}</val>`,
    ),
    waterfall: `<chartSpace><chartData><data id="0"><strDim><lvl><pt idx="0">Tax</pt></lvl></strDim><numDim><lvl><pt idx="0">-4</pt></lvl></numDim></data></chartData><chart><series><tx><v>Cash</v></tx><dataId val="0"/></series></chart></chartSpace>`,
    people: `<dataModel><ptLst><pt modelId="0" type="doc"/>${node(3, "Sales")}${node(2, "研发")}${node(1, "Chief")}</ptLst><cxnLst>${link(1, 3, 1)}${link(1, 2, 0)}${link(0, 1, 0)}${link(3, 1, 0)}</cxnLst></dataModel>`,
  };
  const names = Object.keys(graphics);
  const frames = names.map((id) => (id === "people" ? `<relIds dm="${id}"/>` : `<chart id="${id}"/>`));
  const title =
    '<sp><nvSpPr><nvPr><ph type="title"/></nvPr></nvSpPr><p><r><t>Two</t></r><br/><r><t>lines</t></r></p></sp>';
  on.write(
    "deck.pptx",
    zipOf({
      "_rels/.rels": `<Relationships>${relation("a", "officeDocument", "deck")}</Relationships>`,
      deck: '<presentation><sldIdLst><sldId id="s"/></sldIdLst></presentation>',
      "_rels/deck.rels": `<Relationships>${relation("s", "slide", "slide")}</Relationships>`,
      slide: `<sld><cSld><spTree>${title}${frames.map((each) => `<graphicFrame>${each}</graphicFrame>`).join("")}</spTree></cSld></sld>`,
      "_rels/slide.rels": `<Relationships>${names.map((id) => relation(id, "part", id)).join("")}</Relationships>`,
      ...graphics,
    }),
  );
  const { stdout } = await helper(on, "office", ["read", "deck.pptx"]);
  expect(stdout).toContain("## Slide 1: Two lines");
  expect(stdout).toContain("| 2026-01-01 | 12.5% |");
  expect(stdout).toContain("| 2025 / Q4 | 8 |\n|  | 2026 / Q1 | 9 |");
  expect(stdout).toContain("| Cash | Tax | -4 |");
  expect(stdout).toContain("- Chief\n  - 研发\n  - Sales");
});

test("a sheet as scripts and old Macs write it: prefixes, inline strings, no addresses, 1904 dates", async () => {
  const on = machine();
  const text = (value: string) =>
    `<x:c t="inlineStr"><x:is><x:t>${value}</x:t><x:rPh><x:t>guide</x:t></x:rPh></x:is></x:c>`;
  const rows = Array.from(
    { length: 40 },
    (_, at) => `<x:row>${text(`项 ${at}`)}<x:c s="1"><x:v>${at}</x:v></x:c><x:c><x:f>1+1</x:f></x:c></x:row>`,
  );
  const parts = {
    "_rels/.rels": `<Relationships>${relation("a", "officeDocument", "/xl/book.xml")}</Relationships>`,
    "xl/_rels/book.xml.rels": `<Relationships>${relation("s", "worksheet", "one.xml")}${relation("f", "styles", "styles.xml")}</Relationships>`,
    "xl/book.xml":
      '<workbook xmlns:r="r"><workbookPr date1904="1"/><sheets><sheet name="Data" r:id="s"/></sheets></workbook>',
    "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="31"/></cellXfs></styleSheet>',
    "xl/one.xml": `<x:worksheet xmlns:x="x"><x:cols><x:col min="3" max="9" hidden="1"/></x:cols><x:row>${["Name", "Day", "Sum"].map(text).join("")}</x:row>${rows.join("")}</x:worksheet>`,
  };
  on.write("data.xlsx", zipOf(parts));
  const { stdout } = await helper(on, "office", ["read", "data.xlsx", "--size", "1000", "--slice", "2"]);
  expect(stdout).toContain("| row | A | B | C (hidden) |");
  expect(stdout).toContain("| 1 | Name | Day | Sum |");
  expect(stdout).toContain("| 41 | 项 39 | 1904-02-09 | `=1+1` |");
});

test.each([
  [
    "office",
    ["read", "bad"],
    Buffer.from("d0cf11e0a1b11ae1", "hex"),
    /bad: has a password, or is in the old binary format/,
  ],
  ["office", ["read", "bad"], "plain text", /bad: is not an Office file/],
  [
    "theme",
    ["check", "bad"],
    '{"colors": {"light": {"text": "blurple"}}}',
    /Not a CSS colour\s+→ at colors.light.text/,
  ],
  ["svg-skill", ["drift", "bad", "."], "{", /bad:1: bad JSON/],
] as const)("%s names the file and the cause of bad input", async (name, args, content, message) => {
  const on = machine();
  const { code, stderr } = await helper(on, name, [...args], { cwd: dirname(on.write("bad", content)) });
  expect(code).toBe(1);
  expect(stderr).toMatch(message);
});
