import { expect, test } from "vitest";
import { addRelease } from "./changelog.ts";

const add = (changelog: string, notes = "- New.") => addRelease(changelog, "1.1.0", "2026-03-01", notes);

test("unreleased entries move into the release, and the comparison links follow", () => {
  const links = "[Unreleased]: https://example.org/compare/v1.0.0...HEAD\n";
  expect(add(`# Log\n\n## [Unreleased]\n\n### Added\n\n- New.\n\n## [1.0.0]\n\n- Old.\n\n${links}`)).toBe(
    "# Log\n\n## [Unreleased]\n\n## [1.1.0] - 2026-03-01\n\n- New.\n\n## [1.0.0]\n\n- Old.\n\n" +
      "[Unreleased]: https://example.org/compare/v1.1.0...HEAD\n[1.1.0]: https://example.org/compare/v1.0.0...v1.1.0\n",
  );
});

test("the file's own style of heading is kept, and code is not taken for one", () => {
  const intro = "# 更新日志\n\n```\n## 1.1.0\n```\n\n";
  expect(add(`${intro}## v1.0.0\n`)).toBe(`${intro}## v1.1.0 - 2026-03-01\n\n- New.\n\n## v1.0.0\n`);
});

test.each(["## 1.0", "## 2025-01-01", "1.0 (2025-01-01)\n---"])("a release goes above the heading %j", (old) => {
  expect(add(`# Log\n\n${old}\n\n- Old.\n`)).toBe(`# Log\n\n## 1.1.0 - 2026-03-01\n\n- New.\n\n${old}\n\n- Old.\n`);
});

test("the notes' headings go below the release's", () => {
  expect(add("# Log\n", "## Added\n\n### CLI\n\n```\n# code\n```")).toContain("\n### Added\n\n#### CLI\n\n```\n# code");
});

test("an unreleased entry is never dropped, nor a version written twice", () => {
  expect(() => add("## Unreleased\n\n- Forgotten.\n")).toThrow("- Forgotten.");
  expect(() => add("## 1.1.0\n")).toThrow("already has 1.1.0");
});
