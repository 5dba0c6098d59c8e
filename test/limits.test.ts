import { spawnSync } from "node:child_process";
import { truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { machine } from "./support/fixtures.ts";
import { type Machine, ROOST } from "./support/machine.ts";

/** All that a command says when it has a small heap, and is ended if it dawdles. */
function capped(on: Machine, args: string[]): string {
  const options = {
    cwd: on.home,
    env: { ...on.env, ROOST_SYNC: "manual" },
    timeout: 30_000,
    encoding: "utf8",
  } as const;
  const { signal, stdout, stderr } = spawnSync(process.execPath, ["--max-old-space-size=96", ROOST, ...args], options);
  expect(signal, stderr).toBeNull();
  return stdout + stderr;
}

test.each([300, 1_000_000])("a config nested %i levels deep is refused", (levels) => {
  const laptop = machine();
  laptop.write(".roost/mcp_config.json", `{"mcpServers": {"a": ${"[".repeat(levels)}${"]".repeat(levels)}}}`);
  expect(capped(laptop, ["server", "list"])).toMatch(/mcp_config\.json.*200 levels/);
});

test.each([
  [".roost/mcp_config.json", ["server", "list"]],
  [".roost/nest/plugins.json", ["plugin", "list"]],
  [".roost/nest/shared/memory.md", ["search", "anything"]],
  ["skills/big/SKILL.md", ["skill", "lint", "skills"]],
  [".claude.json", ["connect", "claude-code", "--dry-run"]],
])("%s of 300 MB is refused by name", (path, args) => {
  const laptop = machine();
  truncateSync(laptop.write(path, ""), 300 * 2 ** 20);
  expect(capped(laptop, args)).toMatch(new RegExp(`${path.split("/").at(-1)}.*over (the limit|1 MB)`));
});
