import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { machine } from "../support/fixtures.ts";
import { type Machine, REPO } from "../support/machine.ts";
import { tool } from "../support/tools.ts";

/** There is no network here, so npm works from the cache that `.ci/install` and `npm ci` filled. */
async function npm(on: Machine, args: string[], cwd = on.home): Promise<void> {
  const setting = (name: string) => execFileSync("npm", ["config", "get", name], { encoding: "utf8" }).trim();
  const env = {
    npm_config_cache: setting("cache"),
    npm_config_registry: setting("registry"),
    npm_config_offline: "true",
    npm_config_prefix: join(on.root, "prefix"),
  };
  const { code, stderr } = await on.run("npm", args, { cwd, env });
  expect(code, stderr).toBe(0);
}

/** A fresh repository of the project's files, with nothing built or installed. */
function checkout(on: Machine): string {
  const copy = on.project("source");
  for (const file of on.git(REPO, "-c", "safe.directory=*", "ls-files", "-z").split("\0").filter(Boolean)) {
    if (statSync(join(REPO, file), { throwIfNoEntry: false })) cpSync(join(REPO, file), join(copy, file));
  }
  on.git(copy, "add", "-A");
  on.git(copy, "commit", "-m", "source");
  return copy;
}

async function expectItWorks(on: Machine, node: string): Promise<void> {
  const env = { PATH: `${dirname(node)}:${on.env.PATH}` };
  async function run(command: string, ...args: string[]) {
    const { code, stdout, stderr } = await on.run(command, args, { env });
    expect(code, stderr).toBe(0);
    expect(stderr).not.toMatch(/warning/i);
    return stdout;
  }
  const installed = join(on.root, "prefix/bin/roost");
  on.write(".claude.json", {});
  await run(installed, "init", "--yes");
  await run(installed, "remember", "今天玩成语接龙游戏");
  await run(installed, "server", "add", "everything", "--", "node", tool("mcp-server-everything"));
  expect(await run(installed, "call", "everything", "echo", '{"message":"hi"}')).toContain("Echo: hi");
  expect(await run(installed, "search", "align lyrics to a song")).toContain("skill:ai-lyrics-aligner");

  // What hosts were given outlives the installed package.
  rmSync(join(on.root, "prefix"), { recursive: true });
  const { command } = JSON.parse(on.read(".claude.json")).mcpServers.roost;
  expect(await run(command, "search", "成语接龙")).toContain("今天玩成语接龙游戏");
}

test.each([
  ["this Node", () => process.execPath],
  ["Node 24", () => tool("node")],
])("the packed tarball works on %s", async (_name, node) => {
  const laptop = machine();
  await npm(laptop, ["pack", "--ignore-scripts", "--pack-destination", laptop.root], REPO);
  const tarball = readdirSync(laptop.root).find((name) => name.endsWith(".tgz"))!;
  await npm(laptop, ["install", "--global", "--ignore-scripts", join(laptop.root, tarball)]);
  await expectItWorks(laptop, node());
});

test("an install from a git URL works", { timeout: 300_000 }, async () => {
  const laptop = machine();
  await npm(laptop, ["install", "--global", "--install-links", `git+file://${checkout(laptop)}`]);
  await expectItWorks(laptop, process.execPath);
});
