import { existsSync, lstatSync, symlinkSync } from "node:fs";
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

test("a host whose skills folder is the hub itself gets no link in place of a skill", async () => {
  const laptop = machine();
  const hub = join(inNest(laptop, skillsNamed("skills", "deploy")), "skills");
  laptop.write(".claude/settings.json", {});
  symlinkSync(hub, join(laptop.home, ".claude/skills"), "junction");
  for (const command of ["connect", "disconnect"]) {
    await laptop.roost([command, "claude-code", "--yes"]);
    expect(lstatSync(join(hub, "deploy")).isDirectory()).toBe(true);
    expect(laptop.read(join(hub, "deploy/SKILL.md"))).toBe(skillText("deploy"));
  }
});

test("links follow sync, and a skill that a host loads by itself counts as used", async () => {
  const [laptop, desktop] = [machine(), machine("desktop")];
  const remote = laptop.remote();
  for (const on of [laptop, desktop]) await on.ok(["init", remote, "--no-connect"]);
  await desktop.ok(["connect", "claude-code", "--yes"]);
  inNest(laptop, skillsNamed("skills", "alpha", "beta", "gamma"));
  for (const on of [laptop, desktop]) await on.ok(["sync"]);
  expect(desktop.read(".claude/skills/beta/SKILL.md")).toBe(skillText("beta"));

  const call = { session_id: "s", hook_event_name: "PreToolUse", tool_name: "Skill", tool_input: { skill: "beta" } };
  await desktop.ok(["hook", "claude-code", "pre-tool"], { input: JSON.stringify(call) });
  const { proposal } = await desktop.json(["skill", "organize", "--hub", "1", "--dry-run"]);
  expect(proposal.hub).toEqual([{ name: "beta", reason: "used once" }]);
});

test("skills that two machines move into one new plugin both keep their typed names", async () => {
  const [laptop, desktop] = [machine(), machine("desktop")];
  const remote = laptop.remote();
  await laptop.ok(["init", remote, "--no-connect"]);
  for (const name of ["one", "two"]) await laptop.ok(["skill", "new", name]);
  await laptop.ok(["sync"]);
  await desktop.ok(["init", remote, "--no-connect"]);
  await desktop.ok(["connect", "claude-code", "--yes"]);
  await laptop.ok(["skill", "move", "one", "kit"]);
  await desktop.ok(["skill", "move", "two", "kit"]);
  await laptop.ok(["sync"]);
  expect(await desktop.ok(["sync"])).not.toContain("also changed");
  for (const name of ["one", "two"]) expect(desktop.read(`.claude/commands/${name}.md`)).toContain(`skill:${name}`);
});
