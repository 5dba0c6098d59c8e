import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { machine } from "../support/fixtures.ts";
import { installHost, runHost } from "../support/hosts.ts";
import { tool } from "../support/tools.ts";

const DECISION = "Prices are stored in cents, because floats lost money in refunds.";
const SKILL = `---
name: cut-release
description: Tags and publishes the shop. Use when a new version should go out.
---
Always run the smoke suite against staging first.
`;

test("two machines, two hosts, one nest", async () => {
  const [laptop, desktop] = [machine("laptop"), machine("desktop")];
  const remote = laptop.remote();

  installHost(laptop, "claude-code");
  await laptop.ok(["init", remote, "--yes"]);
  expect(laptop.git(remote, "ls-tree", "-r", "--name-only", "HEAD")).toContain("queen/agent-rules.md");

  // The shell leaves a mark in the machine's home each time that the server starts.
  const marked = ["sh", "-c", 'touch "$HOME/started"; exec "$@"', "sh", "node", tool("mcp-server-everything")];
  await laptop.ok(["server", "add", "everything", "--", ...marked]);
  await laptop.ok(["server", "add", "files", "--", "node", tool("mcp-server-filesystem"), "${workspaceFolder}"]);
  laptop.write(".roost/nest/plugins/shop/skills/cut-release/SKILL.md", SKILL);
  const shop = laptop.project("shop", "git@example.com:acme/shop.git");
  await laptop.ok(["server", "refresh"], { cwd: shop });
  const mark = join(laptop.home, "started");
  rmSync(mark);

  let startedBeforeTheCall: boolean | undefined;
  const claude = await runHost(laptop, "claude-code", {
    cwd: shop,
    allowAll: true,
    script: [
      { call: "search", args: { query: "add two numbers" } },
      () => {
        startedBeforeTheCall = existsSync(mark);
        return { call: "call_mcp_tool", args: { server: "everything", tool: "get-sum", arguments: { a: 20, b: 22 } } };
      },
      { call: "search", args: { query: "publish a new version of the shop", kind: "skill" } },
      { call: "read", args: { ref: "skill:cut-release" } },
      { call: "remember", args: { text: DECISION } },
    ],
  });
  expect(claude.code, claude.stderr).toBe(0);
  const [first, afterSearch, afterCall, afterSkillSearch, afterRead] = claude.requests;
  const offered = first.body.tools.map(({ name }) => name).filter((name) => name.startsWith("mcp__"));
  expect(offered.sort()).toEqual(
    ["call_mcp_tool", "query_mcp_tool", "read", "remember", "search"].map((name) => `mcp__roost__${name}`),
  );
  expect(first.text).not.toMatch(/get-sum|cut-release/);
  expect(afterSearch.text).toContain("tool:everything/get-sum");
  expect([startedBeforeTheCall, existsSync(mark)]).toEqual([false, true]);
  expect(afterCall.text).toContain("The sum of 20 and 22 is 42");
  expect(afterSkillSearch.text).toContain("skill:cut-release");
  expect(afterRead.text).toContain("smoke suite against staging");

  // Nobody runs `roost sync`: the push happens behind the session.
  await expect.poll(() => laptop.git(remote, "log", "-p")).toContain(DECISION);

  installHost(desktop, "codex");
  await desktop.ok(["init", remote, "--yes"]);
  const checkout = desktop.project("work", "https://example.com/acme/shop");
  const readme = desktop.write("work/README.md", "Only on the desktop.");
  const codex = await runHost(desktop, "codex", {
    cwd: checkout,
    allowAll: true,
    script: [
      { call: "search", args: { query: "read a text file" } },
      { call: "query_mcp_tool", args: { server: "files", tool: "read_text_file", arguments: { path: readme } } },
      { call: "read", args: { ref: "skill:cut-release" } },
    ],
  });
  expect(codex.code, codex.stderr).toBe(0);
  expect(codex.requests[0].text).toContain(DECISION);
  expect(codex.requests[0].text).toMatch(/everything.*files|files.*everything/);
  expect(codex.requests[1].text).toContain("tool:files/read_text_file");
  expect(codex.requests[2].text).toContain("Only on the desktop.");
  expect(codex.requests[3].text).toContain("smoke suite against staging");
});
