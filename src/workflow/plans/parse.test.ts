import fc from "fast-check";
import { expect, test } from "vitest";
import { blankPlan, withAnswer, withQuestion } from "./edit.ts";
import { parsePlan } from "./parse.ts";

const plan = (parts: { scope?: string; open?: string; acceptance?: string }) =>
  `# P\n\n## Scope\n${parts.scope ?? ""}\n\n## Decisions\n\n## Open questions\n${parts.open ?? ""}\n\n## Acceptance\n${parts.acceptance ?? "- `npm test`"}\n`;
const parse = (text: string) => parsePlan(text, "p.md");

test.each([
  ["CRLF", plan({}).replaceAll("\n", "\r\n")],
  [
    "other letter case and colons",
    plan({}).replace("Open questions", "OPEN QUESTIONS:").replace("Acceptance", "4. Acceptance criteria"),
  ],
  ["Chinese headings", "## 范围\n## 待定问题\n无\n## 验收标准\n1. 测试通过：`npm test`\n"],
  ["underlined headings", "Open questions\n---\nNone.\n\nAcceptance\n---\n* [ ] `npm test` passes\n"],
  [
    "nested items",
    plan({ acceptance: "Run from the root.\n\n### Unit\n- Cart\n  - `npm test`\n\n## Notes\n- `rm -rf x`" }),
  ],
  ["closed questions", plan({ open: "- [x] Which?\n  - this one\n- ~~Why?~~\n- (none)" })],
  ["comments and examples", `\`\`\`\n## Acceptance\n- \`no\`\n\`\`\`\n${plan({ open: "<!-- - Which? -->" })}`],
])("reads a plan with %s", (_, text) => {
  expect(parse(text)).toMatchObject({ commands: ["npm test"], faults: [] });
});

test.each([
  [{ open: "- Which database?" }, 9, "open question: Which database?"],
  [{ open: "None of us knows which database." }, 9, "open question"],
  [{ open: "### Which database?" }, 9, "open question: Which database?"],
  [{ open: "<!-- later\n- Which?" }, 9, "open question"],
  [{ acceptance: "" }, 11, "no acceptance commands"],
  [{ acceptance: "- `a`\n- It feels fast" }, 13, "no command"],
  [{ acceptance: "- `a` and `b`" }, 12, "several parts"],
  [{ acceptance: "- `a`\n\n```\nb\n```" }, 14, "never run"],
  [{ acceptance: "`b`\n- `a`" }, 12, "never run"],
  [{ acceptance: "- `true \u202e# rm`" }, 12, "invisible"],
  [{ acceptance: "- `a`\n".repeat(101) }, 11, "limit of 100"],
])("refuses faulty plan %#", (parts, line, message) => {
  expect(parse(plan(parts)).faults[0]).toMatchObject({ line, message: expect.stringContaining(message) });
});

test("a misspelt heading cannot hide open questions", () => {
  const { faults } = parse(plan({ open: "- Which?" }).replace("Open questions", "Opne questions"));
  expect(faults[0]?.message).toContain("Open questions");
});

test("scope is the paths that it names, less those that it leaves out", () => {
  const scope = [
    "- `./src/cart/`, and `total()` in `lib\\sum.js`",
    "- docs/cart.md (the table)",
    "- no-cache/",
    "- No changes outside `app/(shop)`",
    "- `web`, but not `web/a` or `web/b`",
    "- Not `src/cart/legacy.js`",
    "- `!*.lock`",
    "- 不改 `db/`",
    "- The tone of the messages, e.g. errors",
    "\nOut of scope:\n- `src/pay`",
  ].join("\n");
  expect(parse(plan({ scope })).scope).toEqual({
    include: ["src/cart", "lib/sum.js", "docs/cart.md", "no-cache", "app/(shop)", "web"],
    exclude: ["web/a", "web/b", "src/cart/legacy.js", "*.lock", "db", "src/pay"],
  });
});

test("an answer moves its question to Decisions, and keeps the rest and its line ends", () => {
  const before = plan({ open: "- Which db?\n  - two options\n- Who?" }).replaceAll("\n", "\r\n");
  const after = plan({ open: "- Who?" }).replace("## Decisions\n", "## Decisions\n\n- which DB → SQLite\n");
  expect(withAnswer(before, "which DB", "SQLite")).toBe(after.replaceAll("\n", "\r\n"));
});

const marks = fc.constantFrom(
  ..."\n|\r\n|## Acceptance|- |`x`|```|<!--|-->|[x] |~~|none|1. |    |>|#|问|a|?".split("|"),
);
const markdown = fc.array(marks, { maxLength: 12 }).map((parts) => parts.join(""));

test("whatever is asked or answered stays text", () => {
  const start = `${blankPlan("p")}\n- \`npm test\`\n`;
  const staysText = fc.property(markdown, markdown, (asked, answer) => {
    const question = `${asked} what`;
    const open = withQuestion(withQuestion(start, question), question);
    expect(parse(open)).toMatchObject({ questions: [expect.any(String)], commands: ["npm test"] });
    const closed = parse(withAnswer(open, question, answer));
    expect(closed).toMatchObject({ decisions: [expect.any(String)], commands: ["npm test"], faults: [] });
  });
  fc.assert(staysText, { seed: 1, numRuns: 300 });
});

test("any text is either a plan with commands or has a fault", () => {
  const sound = fc.property(markdown, markdown, markdown, (scope, open, acceptance) => {
    const { commands, faults } = parse(withAnswer(plan({ scope, open, acceptance }), "a", "b"));
    return commands.length > 0 || faults.length > 0;
  });
  fc.assert(sound, { seed: 1, numRuns: 300 });
});
