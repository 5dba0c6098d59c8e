import { copyFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { callText } from "../support/machine.ts";
import { isRunning } from "../support/processes.ts";
import { CONFIG, call, ERAS, gateway, toolNames, whoami } from "./support.ts";

test("a backup file restarts no server, and a changed entry only its own", async () => {
  const pc = gateway();
  const file = pc.configure({ a: pc.fixture("a"), b: pc.fixture("b") });
  const client = await pc.mcp();
  const [a, b] = [await whoami(client, "a"), await whoami(client, "b")];

  copyFileSync(file, `${file}.bak`);
  pc.configure({ a: { ...pc.fixture("a"), deny: ["crash"] }, b: pc.fixture("b2") });
  await expect.poll(() => isRunning(b.pid)).toBe(false);
  expect(await call(client, "b", "whoami")).toMatch(/"label":"b2".*config changed/s);
  expect((await whoami(client, "a")).pid).toBe(a.pid);
  expect(await call(client, "a", "crash")).toContain("denied");
});

test("two saves by rename both apply, and a half-written file leaves the last good config in force", async () => {
  const pc = gateway();
  const file = pc.configure({ s: pc.fixture("first") });
  const client = await pc.mcp();
  for (const label of ["second", "third"]) {
    renameSync(pc.write(`${CONFIG}.tmp`, { mcpServers: { s: pc.fixture(label) } }), file);
    await expect.poll(async () => (await whoami(client, "s")).label).toBe(label);
  }
  const { pid } = await whoami(client, "s");
  pc.write(CONFIG, '{\n  "mcpServers": {\n    "s": {"comm');
  await expect.poll(() => call(client, "s", "count")).toContain(`${file}:3: bad JSON`);
  expect(await call(client, "s", "count")).toMatch(/^\d+$/);
  expect((await whoami(client, "s")).pid).toBe(pid);
});

test("a call in flight finishes on the server that was replaced", async () => {
  const pc = gateway();
  pc.configure({ s: pc.fixture("old") });
  const client = await pc.mcp();
  const { pid } = await whoami(client, "s");
  const held = call(client, "s", "hold", { until: join(pc.home, "go") });
  await expect.poll(() => pc.calls("old")).toContain("hold");
  pc.configure({ s: pc.fixture("new") });
  await expect.poll(async () => (await whoami(client, "s")).label).toBe("new");
  pc.write("go", "");
  expect(await held).toBe("released by old");
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test.each(ERAS)("a host of the %s era is told of a changed eager list", async (_, era) => {
  const pc = gateway();
  const client = await pc.mcp([], { client: era });
  let told = 0;
  client.setNotificationHandler("notifications/tools/list_changed", () => void told++);
  if (era.versionNegotiation) await client.listen({ toolsListChanged: true });
  await client.listTools();
  pc.configure({ s: { ...pc.fixture("s"), eager: ["echo"] } });
  await expect.poll(() => told).toBeGreaterThan(0);
  await expect.poll(() => toolNames(client)).toContain("s__echo");
});

test("a workspace's config does nothing until it is trusted, and the agent is told to ask", async () => {
  const pc = gateway();
  const cwd = pc.project("shop");
  pc.write("shop/.roost/mcp_config.json", { mcpServers: { s: pc.fixture("s") } });
  const client = await pc.mcp([], { cwd });
  expect(client.getInstructions()).toContain("roost trust");
  expect(await call(client, "s", "count")).toMatch(/waits for trust.*roost trust/s);
  await callText(client, "search", { query: "count" });
  expect(pc.starts("s")).toEqual([]);
  await pc.ok(["trust", "--yes"], { cwd });
  await expect.poll(() => call(client, "s", "count")).toBe("1");
});

test("a workspace that holds only a switch turns the global server on", async () => {
  const pc = gateway();
  pc.configure({ s: { ...pc.fixture("s"), disabled: true } });
  const cwd = pc.project("shop");
  pc.write("shop/.roost/mcp_config.json", { mcpServers: { s: { disabled: false } } });
  await pc.ok(["trust", "--yes"], { cwd });
  expect(await call(await pc.mcp([], { cwd }), "s", "count")).toBe("1");
});

test("two sessions in projects whose mysql entries differ each see and call their own", async () => {
  const pc = gateway();
  const open = async (name: string) => {
    const cwd = pc.project(name);
    const tools = [{ name: `query_${name}`, description: "Run SQL", inputSchema: { type: "object" } }];
    pc.write(`${name}/.roost/mcp_config.json`, {
      mcpServers: { mysql: pc.fixture(name, ...pc.serving(name, { tools })) },
    });
    await pc.ok(["trust", "--yes"], { cwd });
    await pc.ok(["server", "refresh"], { cwd });
    return pc.mcp([], { cwd });
  };
  const clients = { shop: await open("shop"), blog: await open("blog") };
  for (const [name, client] of Object.entries(clients)) {
    const hits = await callText(client, "search", { query: "SQL", kind: "tool" });
    expect(hits.match(/tool:mysql\/\w+/g)).toEqual([`tool:mysql/query_${name}`]);
    await call(client, "mysql", `query_${name}`);
    expect(pc.calls(name)).toEqual([`query_${name}`]);
  }
});

test("a changed secret restarts the server that uses it, and no other", async () => {
  const on = gateway();
  on.configure({
    a: { ...on.fixture("a"), env: { K: "${A_KEY}" } },
    b: { ...on.fixture("b"), env: { K: "${B_KEY}" } },
  });
  for (const name of ["A_KEY", "B_KEY"]) await on.ok(["secret", "set", name, "old-value"]);
  const client = await on.mcp();
  const counts = () => Promise.all(["a", "b"].map((server) => call(client, server, "count")));
  await counts();
  await on.ok(["secret", "set", "A_KEY", "new-value"]);
  expect(await counts()).toEqual([expect.stringMatching(/^1\n.*one of its secrets changed/), "2"]);
  expect(await on.ok(["secret", "list"])).toMatch(/A_KEY +file +a\n/);
});
