import { existsSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import type { Machine } from "../support/machine.ts";
import { inNest, machine, skillText, writeAll } from "./support.ts";

async function faults(on: Machine, folder: string, ...flags: string[]) {
  const { stdout, code } = await on.roost(["skill", "lint", folder, "--json", ...flags]);
  const { findings } = JSON.parse(stdout);
  for (const finding of findings) expect(finding.cure).not.toBe("");
  const list = findings.map(
    ({ file, line, rule }) => `${relative(folder, file).replaceAll("\\", "/")}:${line} ${rule}`,
  );
  return { code, list };
}

test("skills as people really save them load, lint says what to mend, and --fix mends it", async () => {
  const laptop = machine();
  const nest = inNest(laptop, {
    "skills/colon/SKILL.md": skillText("colon", "Use when a rule: walrus applies"),
    "skills/hint/SKILL.md": skillText("hint", "Use when a narwhal sings\nargument-hint: [a] b"),
    "skills/bom/SKILL.md": `\uFEFF${skillText("bom", "Use when a pelican dives")}`,
    "skills/crlf/SKILL.md": skillText("crlf", "Use when a gecko climbs").replaceAll("\n", "\r\n"),
    "skills/lyrics/SKILL.md": skillText("AI Lyrics Aligner", "Use when a tapir hums"),
  });
  const found = await laptop.json(["search", "walrus narwhal pelican gecko tapir", "--kind", "skill"]);
  expect(found.map(({ ref }) => ref)).toEqual(
    expect.arrayContaining(["colon", "hint", "bom", "crlf", "lyrics"].map((name) => `skill:${name}`)),
  );
  expect(await laptop.ok(["read", "skill:lyrics"])).toContain("Use when a tapir hums");

  const skills = join(nest, "skills");
  expect(await faults(laptop, skills)).toEqual({
    code: 1,
    list: [
      "bom/SKILL.md:1 encoding",
      "colon/SKILL.md:3 frontmatter",
      "crlf/SKILL.md:1 encoding",
      "hint/SKILL.md:4 frontmatter",
      "lyrics/SKILL.md:2 name",
    ],
  });
  expect(await faults(laptop, skills, "--fix")).toEqual({ code: 0, list: ["hint/SKILL.md:4 host-key"] });
  const fields = (name: string) => parse(laptop.read(join(skills, name, "SKILL.md")).split("---\n")[1] ?? "");
  expect(fields("colon").description).toBe("Use when a rule: walrus applies");
  expect(fields("hint")["argument-hint"]).toBe("[a] b");
  expect(fields("lyrics").name).toBe("lyrics");
});

test("finds each kind of fault in any folder, with no nest", async () => {
  const laptop = machine();
  const token = ["ghp", "u7Kq2Zx9Lm4Vb8Nc1Rt6Yw3Ps5Df0Gh2Jk7A"].join("_");
  const folder = writeAll(laptop, "repo", {
    "links/SKILL.md": skillText(
      "links",
      undefined,
      "[a](gone.md) [b](Notes.md) [c](notes.md#top)\n```\n[d](example.md)\n```\nRun `scripts/gone.sh`.\n",
    ),
    "links/notes.md": "[up](SKILL.md) [web](https://example.com) `[x](y.md)`\n",
    "paths/SKILL.md": skillText("paths", undefined, "Open /Users/ann/notes.txt\nRun ~/.claude/skills/paths/run.sh\n"),
    "paths/run.sh": `#!/bin/sh\nexport GITHUB_TOKEN=${token}\n`,
    "long/SKILL.md": skillText("long", undefined, "line\n".repeat(501)),
    "vague/SKILL.md": skillText("vague", "A helper.\nversion: 1\nallowed-tools: Read, Write"),
    "wordy/SKILL.md": skillText("wordy", `Use when ${"x".repeat(1024)}`),
    "bare/SKILL.md": "# No front matter\n",
    "数据库/SKILL.md": skillText("数据库", "优化查询。当查询变慢时使用。"),
  });
  const lasting = [
    "bare/SKILL.md:1 frontmatter",
    "links/SKILL.md:6 dead-link",
    "links/SKILL.md:6 dead-link",
    "links/SKILL.md:10 missing-script",
    "long/SKILL.md:5 long-body",
    "paths/SKILL.md:6 home-path",
    "paths/run.sh:2 secret",
    "vague/SKILL.md:3 when-to-use",
    "vague/SKILL.md:4 unknown-key",
    "wordy/SKILL.md:3 description",
  ];
  const fixable = ["paths/SKILL.md:7 home-path", "vague/SKILL.md:5 field"];
  expect((await faults(laptop, folder, "--fix", "--dry-run")).list.sort()).toEqual([...lasting, ...fixable].sort());
  expect((await faults(laptop, folder, "--fix")).list.sort()).toEqual(lasting.sort());
  expect(laptop.read("repo/paths/SKILL.md")).toContain("Run run.sh\n");
  expect((await laptop.roost(["skill", "lint", folder])).stdout).not.toContain(token);
  expect(existsSync(laptop.nest)).toBe(false);
});

test("routing examples are checked against the whole library, and route says why", async () => {
  const laptop = machine();
  const nest = inNest(laptop, {
    "skills/bread/SKILL.md": skillText("bread", "Bakes sourdough loaves. Use when a starter is ripe."),
    "skills/bread/routing.json": {
      should: ["bake a sourdough", "ferment kimchi cabbage"],
      shouldNot: ["ripe starter", "pickle cabbage"],
    },
    "plugins/kitchen/skills/kimchi/SKILL.md": skillText("kimchi", "Ferments kimchi. Use when there is cabbage."),
  });
  expect((await faults(laptop, join(nest, "skills"))).list).toEqual([
    "bread/routing.json:4 routing",
    "bread/routing.json:7 routing",
  ]);
  const said = await laptop.ok(["skill", "route", "ferment some cabbage"]);
  expect(said).toMatch(/^skill:kimchi .*matched: .*cabbage/);
  expect(said).toContain("not a model's choice");
});

test("a skill that is also linked keeps its own name, and its dot files are checked for secrets", async () => {
  const laptop = machine();
  const folder = writeAll(laptop, "kit", {
    "real/SKILL.md": skillText("real"),
    "real/.env.local": `KEY=ghp_${"aB3dE6gH9".repeat(4)}`,
  });
  symlinkSync(join(folder, "real"), join(folder, "alias"), "junction");
  const { findings } = JSON.parse((await laptop.roost(["skill", "lint", folder, "--fix", "--json"])).stdout);
  expect(findings).toMatchObject([{ rule: "secret", file: join(folder, "real", ".env.local") }]);
  expect(laptop.read("kit/real/SKILL.md")).toBe(skillText("real"));
});
