import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inNest, machine, skillsNamed, skillText } from "./support.ts";

test("hub skills are linked into a host, a moved one keeps its /name, and the person's own is never touched", async () => {
  const laptop = machine();
  const own = skillText("notes", "The person's own.");
  laptop.write(".claude/skills/notes/SKILL.md", own);
  inNest(laptop, skillsNamed("skills", "notes", "deploy"));
  await laptop.ok(["connect", "claude-code", "--yes"]);
  expect(laptop.read(".claude/skills/deploy/SKILL.md")).toBe(skillText("deploy"));

  await laptop.ok(["skill", "move", "deploy", "ops"]);
  expect(existsSync(join(laptop.home, ".claude/skills/deploy"))).toBe(false);
  expect(laptop.read(".claude/commands/deploy.md")).toMatch(/disable-model-invocation: true.*skill:deploy/s);
  await laptop.ok(["plugin", "off", "ops", "--global"]);
  expect(existsSync(join(laptop.home, ".claude/commands/deploy.md"))).toBe(false);

  await laptop.ok(["skill", "remove", "notes"]);
  await laptop.ok(["disconnect", "--yes"]);
  expect(laptop.read(".claude/skills/notes/SKILL.md")).toBe(own);
});
