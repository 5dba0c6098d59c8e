import { spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { callText, REPO, ROOST } from "../support/machine.ts";
import { call, ERAS, gateway, toolWith, whoami } from "./support.ts";

const MODERN = { command: process.execPath, args: [join(REPO, "test/support/modern-server.js")] };
const wrap = (tool: string, args?: object) => ({
  name: "call_mcp_tool",
  arguments: { server: "s", tool, arguments: args },
});

describe.each(ERAS)("for a client of the %s era", (_, era) => {
  async function connected(capabilities = {}, prepare?: (client: any) => void, entry?: object) {
    const pc = gateway();
    pc.configure({ s: entry ?? { ...pc.fixture("s"), eager: ["fail"] } });
    return { pc, client: await pc.mcp([], { client: { ...era, capabilities }, prepare }) };
  }

  test("images, structured content and errors arrive unchanged", async () => {
    const { client } = await connected();
    const content = [
      { type: "text", text: "a", annotations: { priority: 1 } },
      { type: "image", data: "iVBORw0KGgo=", mimeType: "image/png" },
      { type: "audio", data: "UklGRg==", mimeType: "audio/wav" },
      { type: "resource", resource: { uri: "x://1", blob: "AAEC" } },
      { type: "resource_link", uri: "made://up", name: "link" },
    ];
    for (const result of [
      { content, structuredContent: { n: [1, null] }, _meta: { trace: "t" } },
      { content, isError: true },
    ]) {
      const got = await client.callTool(wrap("give", { result }));
      expect(got).toMatchObject(result);
      expect(got.content).toEqual(content);
    }
    expect((await client.readResource({ uri: "made://up" })).contents[0]).toMatchObject({ text: "made://up of s" });

    const error = { code: -32050, message: "Quota used up", data: { retry: 5 } };
    expect(await call(client, "s", "fail", { error })).toBe('MCP error -32050: Quota used up\n{"retry":5}');
    await expect(client.callTool({ name: "s__fail", arguments: { error } })).rejects.toMatchObject({
      code: -32050,
      data: { retry: 5 },
    });
  });

  test("progress comes down and cancellation goes up", async () => {
    const { pc, client } = await connected();
    const cancel = new AbortController();
    let seen;
    const onprogress = (progress: object) => {
      seen = progress;
      cancel.abort();
    };
    await expect(client.callTool(wrap("hold"), { onprogress, signal: cancel.signal })).rejects.toThrow();
    expect(seen).toEqual({ progress: 1, total: 2, message: "half" });
    await expect.poll(() => pc.events("s")).toContain("cancelled");
    expect(await call(client, "s", "count")).toBe("1");
  });

  test("a server's elicitation, sampling and roots reach the client, and the call runs once", async () => {
    const roots = [{ uri: "file:///elsewhere", name: "far" }];
    const sampled = { role: "assistant", model: "m", content: { type: "text", text: "42" } };
    const { pc, client } = await connected({ elicitation: { form: {} }, sampling: {}, roots: {} }, (made) => {
      made.setRequestHandler("elicitation/create", ({ params }: any) => ({
        action: "accept",
        content: { echo: params.message },
      }));
      made.setRequestHandler("sampling/createMessage", () => sampled);
      made.setRequestHandler("roots/list", () => ({ roots }));
    });
    const ask = async (method: string, params?: object) =>
      JSON.parse(await call(client, "s", "ask", { method, params }));
    const form = { message: "Which?", requestedSchema: { type: "object", properties: { echo: { type: "string" } } } };
    expect(await ask("elicitation/create", form)).toEqual({ action: "accept", content: { echo: "Which?" } });
    expect(await ask("sampling/createMessage", { messages: [], maxTokens: 5 })).toEqual(sampled);
    expect(await ask("roots/list")).toEqual({ roots });
    expect(pc.calls("s")).toEqual(["ask", "ask", "ask"]);
  });

  test("a server of the new era works, asks its question, and announces a new tool", async () => {
    const answer = (made: any) =>
      made.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { name: "Li" } }));
    const { pc, client } = await connected({ elicitation: { form: {} } }, answer, MODERN);
    expect(await call(client, "s", "era")).toBe("modern");
    expect(await call(client, "s", "greet")).toBe("Hello, Li");
    await call(client, "s", "grow");
    await expect.poll(() => callText(client, "read", { ref: "tool:s" })).toContain("tool:s/sprout");
    await client.close();

    const exits = async () => (await pc.ok(["server", "logs", "s"])).match(/ exit /g)!.length;
    const before = await exits();
    await pc.ok(["call", "s", "era"]);
    expect(await exits()).toBe(before + 1);
  });

  test("prompts and resources are listed offline, and served by their own server", async () => {
    const pc = gateway();
    const lists = {
      prompts: [{ name: "review", arguments: [{ name: "pr" }] }],
      resources: [{ uri: "db://schema", name: "schema" }],
    };
    const templates = { resourceTemplates: [{ uriTemplate: "db://table/{name}", name: "table" }] };
    pc.configure({
      a: pc.fixture("a", ...pc.serving("a", lists)),
      b: pc.fixture("b", ...pc.serving("b", { ...lists, ...templates })),
    });
    await pc.ok(["server", "refresh"]);
    const client = await pc.mcp([], { client: era });
    expect((await client.listPrompts()).prompts).toContainEqual({ name: "b__review", arguments: [{ name: "pr" }] });
    const { resources } = await client.listResources();
    expect((await client.listResourceTemplates()).resourceTemplates).toEqual(templates.resourceTemplates);
    expect([pc.starts("a").length, pc.starts("b").length]).toEqual([1, 1]);

    const read = async (uri: string) => ((await client.readResource({ uri })).contents[0] as any).text;
    expect(await Promise.all(resources.map(({ uri }) => read(uri)))).toEqual(["db://schema of a", "db://schema of b"]);
    expect(await read("db://table/users")).toBe("db://table/users of b");
    await expect(read("nowhere://x")).rejects.toThrow("nowhere://x");
    const { messages } = await client.getPrompt({ name: "b__review", arguments: { pr: "7" } });
    expect(JSON.parse((messages[0]!.content as any).text)).toEqual({ name: "review", arguments: { pr: "7" } });
    const completed = await client.complete({
      ref: { type: "ref/prompt", name: "a__review" },
      argument: { name: "pr", value: "1" },
    });
    expect(completed.completion.values).toEqual(["review:1"]);

    const updated = new Promise<any>((resolve) =>
      client.setNotificationHandler("notifications/resources/updated", resolve),
    );
    const { uri } = resources[1]!;
    await (era.versionNegotiation
      ? client.listen({ resourceSubscriptions: [uri] })
      : client.subscribeResource({ uri }));
    expect((await updated).params.uri).toBe(uri);
  });

  test("the workspace is found from the client's roots", async () => {
    const pc = gateway();
    const project = pc.project("张三 shop");
    pc.write(join(project, ".roost/mcp_config.json"), { mcpServers: { local: pc.fixture("local") } });
    await pc.ok(["trust", "--yes"], { cwd: project });
    mkdirSync(join(project, "src"));
    const client = await pc.mcp([], {
      client: { ...era, capabilities: { roots: {} } },
      prepare: (made) =>
        made.setRequestHandler("roots/list", () => ({ roots: [{ uri: pathToFileURL(join(project, "src")).href }] })),
    });
    expect(await whoami(client, "local")).toMatchObject({ label: "local", cwd: project });
    expect((await client.listTools()).tools[0]!.description).toContain("Servers: local");
  });
});

test("a server is told only of what its client can do, hears of new roots, and its log messages come down", async () => {
  const pc = gateway();
  pc.configure({ s: pc.fixture("s") });
  expect((await whoami(await pc.mcp(), "s")).capabilities).toEqual({});

  let roots: { uri: string }[] = [];
  const client = await pc.mcp([], {
    client: { capabilities: { roots: { listChanged: true } } },
    prepare: (made) => made.setRequestHandler("roots/list", () => ({ roots })),
  });
  const logged = new Promise<any>((resolve) => client.setNotificationHandler("notifications/message", resolve));
  await call(client, "s", "notify", { method: "notifications/message", params: { level: "warning", data: "disk" } });
  expect((await logged).params).toEqual({ level: "warning", data: "disk", logger: "s" });
  roots = [{ uri: "file:///elsewhere" }];
  await client.sendRootsListChanged();
  await expect.poll(() => pc.events("s")).toContain("roots changed");
});

test("a server's instructions come with the first search that finds it, or up front if it is eager", async () => {
  const pc = gateway();
  const server = (name: string) =>
    pc.fixture(name, ...pc.serving(name, { instructions: `Mind the ${name}.`, tools: [toolWith(`${name}_thing`)] }));
  pc.configure({ gap: server("gap"), step: { ...server("step"), eager: true } });
  await pc.ok(["server", "refresh"]);
  const client = await pc.mcp();
  expect(client.getInstructions()).toContain("Mind the step.");
  expect(client.getInstructions()).not.toContain("Mind the gap.");
  expect(await callText(client, "search", { query: "gap_thing" })).toContain("Mind the gap.");
  expect(await callText(client, "search", { query: "gap_thing" })).not.toContain("Mind the gap.");
});

test("the skills of a plugin that is on are offered as prompts, and the host hears of a switch", async () => {
  const pc = gateway();
  pc.write(".roost/nest/plugins/kit/plugin.json", { name: "kit" });
  pc.write(
    ".roost/nest/plugins/kit/skills/fold/SKILL.md",
    "---\nname: fold\ndescription: Use when folding.\n---\nCorner to corner.",
  );
  const client = await pc.mcp();
  const names = async () => (await client.listPrompts()).prompts.map(({ name }) => name);
  expect(await names()).not.toContain("fold");
  await callText(client, "search", { query: "fold" });
  const told = new Promise((resolve) => client.setNotificationHandler("notifications/prompts/list_changed", resolve));
  pc.write(".roost/nest/plugins.json", { plugins: { kit: "on" } });
  await told;
  expect(await names()).toContain("fold");
  const { messages } = await client.getPrompt({ name: "fold", arguments: { request: "a crane" } });
  expect((messages[0]!.content as any).text).toMatch(/Corner to corner.*a crane/s);
});

test("integers too long for JavaScript pass to a server and back with every digit", async () => {
  const pc = gateway();
  const tools = [toolWith("get", { properties: { id: { type: "integer", minimum: 1 } } })];
  pc.configure({ s: pc.fixture("s", ...pc.serving("s", { tools }), "--verbatim") });
  const args = '{"id":1234567890123456789}';
  expect(await pc.ok(["call", "s", "get", args])).toContain('"id": 1234567890123456789');
  expect(await pc.ok(["--json", "call", "s", "get", args])).toContain('"id": 1234567890123456789');
  expect((await pc.roost(["call", "s", "get", args.replace("1", "-1")])).stderr).toContain("id: -1234");

  const roost = spawn(process.execPath, [ROOST, "mcp"], { env: pc.env, cwd: pc.home });
  onTestFinished(() => void roost.kill());
  let answers = "";
  roost.stdout.on("data", (part) => (answers += part));
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "rust", version: "1" } };
  const params = `{"name":"call_mcp_tool","arguments":{"server":"s","tool":"get","arguments":${args}}}`;
  roost.stdin.write(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":${JSON.stringify(hello)}}\n`);
  roost.stdin.write(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}\n`);
  await expect.poll(() => answers).toContain(`"structuredContent":${args}`);
});

test("a result with a part that is not what it says is refused by name", async () => {
  const pc = gateway();
  pc.configure({ s: pc.fixture("s") });
  const result = { content: [{ type: "resource" }] };
  expect(await call(await pc.mcp(), "s", "give", { result })).toMatch(/Server s failed.*content is not a list/);
});
