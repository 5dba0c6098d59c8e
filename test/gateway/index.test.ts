import { mkdirSync, readdirSync, rmSync, utimesSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { callText } from "../support/machine.ts";
import { isRunning } from "../support/processes.ts";
import { call, filesUnder, gateway, toolNames, toolWith } from "./support.ts";

const indexOf = (pc: any, server: string) => join(pc.roostHome, "mcp", server);

test("sessions that start together list each new server once, and stop it again", async () => {
  const pc = gateway();
  const names = ["a", "b", "c", "d", "e", "f"];
  pc.configure(Object.fromEntries(names.map((name) => [name, pc.fixture(name)])));
  const clients = await Promise.all([pc.mcp(), pc.mcp(), pc.mcp()]);
  for (const client of clients) {
    await expect
      .poll(async () => (await callText(client, "search", { query: "whoami", limit: 6 })).match(/^tool:\w\/whoami/gm))
      .toHaveLength(6);
  }
  expect(names.map((name) => pc.starts(name).length)).toEqual([1, 1, 1, 1, 1, 1]);
  await expect.poll(() => names.flatMap(pc.starts).some(isRunning)).toBe(false);
  expect(JSON.parse(pc.read(".roost/mcp/a/echo.json")).inputSchema.required).toEqual(["message"]);
});

test("the index comes back after it is deleted or damaged", async () => {
  const pc = gateway();
  pc.configure({ s: pc.fixture("s") });
  await pc.ok(["server", "refresh"]);
  pc.write(".roost/mcp/s/echo.json", "{");
  expect(await pc.ok(["call", "s", "echo", '{"message":"hi"}'])).toBe("hi\n");
  expect(JSON.parse(pc.read(".roost/mcp/s/echo.json")).name).toBe("echo");

  rmSync(join(pc.roostHome, "mcp"), { recursive: true });
  for (const file of ["mcp-indexing.json", "mcp-activity.json"]) pc.write(`.roost/${file}`, '[null, 7, {"pid": "x"}]');
  expect(await callText(await pc.mcp(), "search", { query: "whoami" })).toMatch(/^tool:s\/whoami/);
});

test("a stale schema blocks a valid call only once", async () => {
  const pc = gateway();
  const schema = (type: string) => ({ properties: { id: { type } } });
  pc.configure({
    s: pc.fixture("s", ...pc.serving("s", { tools: [toolWith("get", schema("number")), toolWith("gone")] })),
  });
  await pc.ok(["server", "refresh"]);
  pc.serving("s", { tools: [toolWith("get", schema("string"))] });
  const args = ["call", "s", "get", '{"id":"a"}'];
  expect((await pc.roost(args)).stderr).toContain("send the same call again");
  expect(await pc.ok(args)).toContain('"id":"a"');
  expect(readdirSync(indexOf(pc, "s")).filter((name) => name.endsWith(".json"))).toEqual(["get.json"]);
});

test("a running server's changes are picked up, announced or not", async () => {
  const pc = gateway();
  const serve = (...names: string[]) => pc.serving("s", { tools: ["notify", ...names].map((name) => toolWith(name)) });
  pc.configure({ s: pc.fixture("s", ...serve()) });
  const client = await pc.mcp();
  await call(client, "s", "notify", { method: "notifications/nothing" });
  serve("quiet");
  expect(await call(client, "s", "quiet")).toContain('"tool":"quiet"');
  serve("announced");
  await call(client, "s", "notify", { method: "notifications/tools/list_changed" });
  await expect.poll(() => callText(client, "search", { query: "announced" })).toContain("tool:s/announced");
});

test("a less capable client does not take tools out of the index", async () => {
  const pc = gateway();
  pc.configure({
    s: pc.fixture(
      "s",
      ...pc.serving("s", { tools: [toolWith("count"), toolWith("form", {}, { needs: "elicitation" })] }),
    ),
  });
  await pc.ok(["server", "refresh"]);
  expect(await call(await pc.mcp(), "s", "count")).toBe("1");
  expect(await pc.ok(["read", "tool:s"])).toContain("tool:s/form");
});

test("tools and servers named ../x, CON or alike but for case each get a file inside the index", async () => {
  const pc = gateway();
  const names = ["../x", "CON", "find", "Find", ".catalog", "查询"];
  const flags = pc.serving("odd", { tools: names.map((name) => toolWith(name)) });
  pc.configure(Object.fromEntries(names.map((name) => [name, pc.fixture("odd", ...flags)])));
  await pc.ok(["server", "refresh"]);
  const index = join(pc.roostHome, "mcp");
  const files = filesUnder(index).map((file) => relative(index, file).toLowerCase().replaceAll("\\", "/"));
  expect(new Set(files.filter((file) => file.endsWith(".json"))).size).toBe(names.length ** 2);
  for (const file of files) expect(file).toMatch(/^(?!con\/)[^/]+\/(?!con\.)[^/]+$/);
  const client = await pc.mcp();
  for (const name of names) expect(JSON.parse(await call(client, name, name)).tool).toBe(name);
});

test("a server that never answers, or cannot start, delays no other and is named in the search", async () => {
  const pc = gateway();
  const hung = Object.fromEntries(["h1", "h2", "h3", "h4"].map((name) => [name, pc.fixture(name, "--hang")]));
  pc.configure({ broken: { command: "no-such-program" }, ...hung, quick: pc.fixture("quick") });
  const client = await pc.mcp();
  let stuck = true;
  call(client, "h1", "count").then(
    () => (stuck = false),
    () => {},
  );
  expect(await call(client, "quick", "count")).toBe("1");
  const hits = await callText(client, "search", { query: "whoami" });
  expect(hits).toMatch(/^tool:quick\/whoami/);
  expect(hits).toContain("Server h2 is slow to start");
  expect(hits).toContain("exit 127");
  expect(stuck).toBe(true);
});

test("a new server's eager tools are in the very first list", async () => {
  const pc = gateway();
  pc.configure({ s: { ...pc.fixture("s"), eager: ["echo"] } });
  expect(await toolNames(await pc.mcp())).toContain("s__echo");
});

test("a server that hangs while it is indexed ends when its entry is removed", async () => {
  const pc = gateway();
  pc.configure({ s: pc.fixture("s", "--hang") });
  await pc.mcp();
  await expect.poll(() => pc.starts("s")).toHaveLength(1);
  pc.configure({});
  await expect.poll(() => pc.starts("s").filter(isRunning)).toEqual([]);
});

test.each([
  ["ends its server first", (server: number) => server, "crashed at start"],
  ["kills Roost", (_: number, roost: number) => roost, '"pid"'],
])("a host that leaves during indexing and %s keeps no later search from it", async (_, victim, noted) => {
  const pc = gateway();
  pc.configure({ s: pc.fixture("s", "--await", join(pc.home, "go")) });
  const client = await pc.mcp();
  const roost = (client.transport as any).pid;
  await expect.poll(() => pc.starts("s")).toHaveLength(1);
  process.kill(victim(pc.starts("s")[0]!, roost), "SIGKILL");
  await expect.poll(() => pc.read(".roost/mcp-indexing.json")).toContain(noted);
  await client.close();
  // As a kill at the worst moment leaves it.
  mkdirSync(join(pc.roostHome, "mcp-indexing.json.lock"), { recursive: true });
  utimesSync(join(pc.roostHome, "mcp-indexing.json.lock"), 1, 1);
  pc.write("go", "");
  await expect.poll(() => pc.ok(["search", "whoami"])).toContain("tool:s/whoami");
});

test("calls work where the index and the log cannot be written", async () => {
  const pc = gateway();
  pc.configure({ s: pc.fixture("s") });
  for (const path of ["mcp", "logs", "results"]) pc.write(`.roost/${path}`, "a file in the way");
  const client = await pc.mcp();
  expect(await call(client, "s", "count")).toBe("1");
  const ref = /result:\w+/.exec(await call(client, "s", "echo", { message: `${"word ".repeat(30_000)}end` }))![0];
  expect(await callText(client, "read", { ref, offset: 149_995 })).toBe("word end");
  expect((await pc.roost(["server", "refresh"])).stdout).toContain("could not be indexed");
});

test("a bridge that may open a login page is indexed only when asked", async () => {
  const pc = gateway();
  pc.configure({ bridge: pc.fixture("bridge", "mcp-remote@latest"), plain: pc.fixture("plain") });
  const client = await pc.mcp();
  await expect.poll(() => callText(client, "read", { ref: "tool:plain" })).toContain("whoami");
  expect(await callText(client, "search", { query: "whoami" })).toMatch(/may open a login.*server refresh bridge/);
  expect(pc.starts("bridge")).toEqual([]);
  expect(await pc.ok(["server", "refresh", "bridge"])).toContain("12 tools");
});
