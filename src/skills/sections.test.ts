import fc from "fast-check";
import { expect, test } from "vitest";
import { splitSections } from "./sections.ts";

test("cuts at headings of both kinds, but not inside code", () => {
  const text =
    "intro\r\n\r\n# One\r\n```sh\r\n# comment\r\n```\r\n## 部署 步骤\r\na\r\n\r\nTwo\r\n===\r\nb\r\n# One\r\n";
  expect(splitSections(text).map(({ anchor, headings }) => [anchor, headings])).toEqual([
    ["part", []],
    ["one", ["One"]],
    ["部署-步骤", ["One", "部署 步骤"]],
    ["two", ["Two"]],
    ["one-2", ["One"]],
  ]);
});

test("long plain text is cut into parts", () => {
  const sections = splitSections("A paragraph of plain text.\n\n".repeat(1000));
  expect(sections.length).toBeGreaterThan(5);
  expect(Math.max(...sections.map(({ text }) => text.length))).toBeLessThan(4100);
});

test("no word is lost, and anchors are unique", () => {
  const line = fc.constantFrom("# a", "## a", "# a 2", "```", "~~~", "===", "text", "", "#", "- item");
  fc.assert(
    fc.property(fc.array(line, { maxLength: 30 }), (lines) => {
      const sections = splitSections(lines.join("\n"));
      expect(
        sections
          .map(({ text }) => text)
          .join("")
          .trim(),
      ).toBe(lines.join("\n").trim());
      expect(new Set(sections.map(({ anchor }) => anchor)).size).toBe(sections.length);
    }),
    { seed: 1, numRuns: 500 },
  );
});
