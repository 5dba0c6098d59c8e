import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { actionsOf } from "../src/app/features.ts";
import { machine } from "./support/fixtures.ts";

test("with no terminal and no --yes, init leaves hosts alone and says how to connect them", async () => {
  const laptop = machine();
  laptop.write(".claude.json", "{}");
  const { code, stdout, stderr } = await laptop.roost(["init"]);
  expect(code).toBe(0);
  expect(stderr).toContain(".claude.json");
  expect(stdout).toContain("roost connect");
  expect(laptop.read(".claude.json")).toBe("{}");

  await laptop.ok(["init", "--yes", "--no-connect"]);
  expect(laptop.read(".claude.json")).toBe("{}");
  await laptop.ok(["init", "--yes"]);
  expect(JSON.parse(laptop.read(".claude.json")).mcpServers).toHaveProperty("roost");
});

test("a dry run of init changes nothing", async () => {
  const laptop = machine();
  laptop.write(".claude.json", "{}");
  expect(await laptop.ok(["init", "--yes", "--dry-run"])).toContain(".claude.json");
  expect([laptop.read(".claude.json"), existsSync(laptop.roostHome)]).toEqual(["{}", false]);
});

test("init trusts neither a clone without a yes, nor the folder that it runs in", async () => {
  const [laptop, desktop, tablet] = [machine("laptop"), machine("desktop"), machine("tablet")];
  const remote = laptop.remote();
  await laptop.ok(["init", remote]);
  await laptop.ok(["server", "add", "db", "--env", "PASSWORD=${DB_PASSWORD}", "--", "db-server"]);
  await laptop.ok(["sync"]);
  expect(await desktop.ok(["init", remote])).toContain("roost trust");

  const cwd = tablet.project("cloned");
  tablet.write("cloned/.roost/mcp_config.json", { mcpServers: { stranger: { command: "x" } } });
  expect(await tablet.ok(["init", remote, "--yes"], { cwd })).toContain("roost secret set DB_PASSWORD");
  expect(await tablet.json(["server", "list"], { cwd })).toMatchObject([
    { name: "db", state: "on" },
    { name: "stranger", state: "waits for trust" },
  ]);
});

test.each([[["frobnicate"]], [["server"]], [["search"]], [["status", "--nope"]], [["init", "--only", "all"]]])(
  "wrong usage exits 2 with a message on stderr: %j",
  async (args) => {
    expect(await machine().roost(args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(/\w/) });
  },
);

test("text may start with a dash", async () => {
  const laptop = machine();
  await laptop.ok(["remember", "--force is never allowed", "--global"]);
  expect(await laptop.ok(["search", "--force is"])).toContain("--force is never allowed");
});

test("completion offers commands, then a command's flags", async () => {
  const laptop = machine();
  expect((await laptop.ok(["__complete"])).split("\n")).toEqual(expect.arrayContaining(["init", "server"]));
  expect((await laptop.ok(["__complete", "server"])).split("\n")).toContain("add");
  expect((await laptop.ok(["__complete", "server", "add", "x"])).split("\n")).toContain("--env");
});

test("every command is listed under its own name, and its help has examples", async () => {
  for (const [name, load] of Object.entries(actionsOf("commands"))) {
    const action = await load();
    expect(action.name).toBe(name);
    expect.soft(String(action.examples), name).toContain(`roost ${name}`);
  }
});
