import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { blocksIn, PLUGINS, sh, skill, workbench } from "./skill.ts";

const [designer, curator, themer] = ["svg-designer", "svg-skill-curator", "web-theme-curator"].map(skill);
const knowledge = (name: string) => join(PLUGINS, "frontend-design/knowledge", name);
const starter = blocksIn(knowledge("svg-layout.md"), "svg")[0]!;

test("the starter drawing passes, and its picture is whole", async () => {
  const on = workbench();
  on.write("diagram.svg", starter);
  const png = readFileSync(/look at: (.*)/.exec((await designer.run(on, /check-svg/)).stdout)![1]!);
  expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([720, 168]);
});

test("each kind of fault is found, and sound labels beside them are not", async () => {
  const on = workbench();
  const box = (x: number, y: number, id: string) =>
    `<rect id="${id}" x="${x}" y="${y}" width="200" height="80" fill="#eee" stroke="#333"/>`;
  on.write(
    "diagram.svg",
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1600 700" font-size="26" font-family="sans-serif">
    <rect width="100%" height="100%" fill="#fff"/>
    <g transform="translate(1200 300)"><ellipse rx="50" ry="30" fill="#eee"/><text x="-40">out of an oval</text></g>
    <foreignObject x="1200" y="500" width="100" height="40"><div xmlns="http://www.w3.org/1999/xhtml">too long for its frame</div></foreignObject>
    ${box(20, 20, "narrow")}<text x="40" y="70">这个标签比它的方框宽得多</text>
    <text x="500" y="70">first label</text><text x="560" y="76">second label</text>
    <text x="900" y="70" font-size="20">shrunk</text>
    <g transform="translate(1100 70) scale(2)"><text font-size="13">scaled up</text></g>
    <text x="1520" y="200">past the edge</text>
    <path d="M20 250H400" stroke="#333"/><text x="100" y="258">struck</text>
    <path d="M500 250H900" stroke="#333"/><rect x="590" y="230" width="130" height="40" fill="#fff"/><text x="600" y="258">backed</text>
    ${box(20, 350, "under")}<text x="30" y="380">one</text>${box(150, 400, "over")}<text x="270" y="460">two</text>
    <text x="600" y="400" fill="#bbb">faint</text>
    <text x="900" y="400">hidden</text>${box(880, 350, "lid")}
    <path d="M300 520L420 600L300 680L180 600z" fill="#eee"/><text x="215" y="560">in a diamond</text>
    <text x="800" y="600">two<tspan x="800" dy="30">lines</tspan></text>
  </svg>`,
  );
  const { stdout } = await designer.run(on, /check-svg/, { code: 1 });
  expect(stdout.trim().split("\n").slice(1, -1).sort()).toEqual([
    'contrast: "faint" has 1.91:1',
    'overflow: "in a diamond" crosses the edge of <path> at 180,520',
    'overflow: "out of an oval" crosses the edge of <ellipse> at 1150,270',
    'overflow: "past the edge" is cut off by the viewBox',
    'overflow: "too long for its frame" is cut off by its <foreignObject>',
    'overflow: "这个标签比它的方框宽得多" crosses the edge of <rect id="narrow"> at 20,20',
    'overlap: "first label" and "second label"',
    'overlap: <path> at 20,250 runs through "struck"',
    'overlap: <rect id="lid"> at 880,350 covers "hidden"',
    'overlap: <rect id="under"> at 20,350 and <rect id="over"> at 150,400',
    'small: "shrunk" is 10.0 px when the drawing is 800 px wide',
  ]);
});

test("a project's skill is scaffolded from its drawings, and drift from it is mended", async () => {
  const on = workbench();
  on.write("docs/img/one.svg", starter);
  on.write("docs/img/two.svg", starter);
  const drifted = starter.replace("#f1f5f9", "rgb(240, 244, 250)").replace("16px", "15px").replace('rx="8"', 'rx="6"');
  on.write("docs/img/新 图.svg", drifted);
  await curator.run(on, /scaffold/);
  const tokens = JSON.parse(on.read(".agents/skills/acme-diagrams/tokens.json"));
  expect(tokens).toMatchObject({ fontSizes: [13, 16], strokeWidths: [1.5], radii: [8] });
  expect(Object.values(tokens.colors).sort()).toEqual(["#1f2937", "#475569", "#f1f5f9", "#ffffff"]);
  await sh(on, "roost skill lint .agents/skills");

  expect((await curator.run(on, /drift.*img$/, { code: 1 })).stdout).toContain(
    "新 图.svg:4: font-size 15 should be 16",
  );
  expect(on.read("docs/img/新 图.svg")).toBe(drifted);
  await curator.run(on, /--write/);
  expect(on.read("docs/img/新 图.svg")).toBe(starter);

  on.write("docs/img/two.svg", starter.replace("#f1f5f9", "crimson"));
  expect((await curator.run(on, /--write/, { code: 1 })).stdout).toContain("color #dc143c has no token");
  expect(on.read("docs/img/two.svg")).toContain("crimson");
});

test("a theme passes its check, and a browser applies it in both modes", async () => {
  const on = workbench();
  await themer.run(on, / new /);
  await themer.run(on, / check /);
  await themer.run(on, / css /);
  const theme = JSON.parse(on.read("theme.json"));
  const browser = await chromium.launch({ executablePath: "/usr/bin/chromium", env: on.env });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const accentIn = async (colorScheme: "light" | "dark", attribute = "") => {
    await page.emulateMedia({ colorScheme });
    await page.setContent(
      `<html ${attribute}><style>${on.read("theme.css")}</style><p style="font-size: var(--text-lg)">`,
    );
    expect(await page.$eval("p", (p) => getComputedStyle(p).fontSize)).toBe("20px");
    return page.$eval("p", (p) => getComputedStyle(p).getPropertyValue("--color-accent"));
  };
  expect(await accentIn("light")).toBe(theme.colors.light.accent);
  expect(await accentIn("dark")).toBe(theme.colors.dark.accent);
  expect(await accentIn("dark", 'data-theme="light"')).toBe(theme.colors.light.accent);
  expect(await accentIn("light", 'data-theme="dark"')).toBe(theme.colors.dark.accent);
});

test("the documented theme passes, and fails just below the line", async () => {
  const on = workbench();
  const example = blocksIn(knowledge("design-tokens.md"), "json")[0]!;
  on.write("theme.json", example);
  await themer.run(on, / check /);
  on.write(
    "theme.json",
    example.replace("#1f2937", "#777777").replace('"lg": 20', '"lg": 22').replace('"sm": 13', '"sm": 11'),
  );
  const { stdout } = await themer.run(on, / check /, { code: 1 });
  expect(stdout).toContain("light: text on background is 4.47:1 and needs 4.5:1; #767676 would pass");
  expect(stdout).toContain(
    "type: sm is 11 px, under 12\ntype: lg is 22 px, off the 1.25 scale; the nearest step is 20\n3 faults.",
  );
});

for (const each of [designer, curator, themer]) each.checkAllWereRun();
