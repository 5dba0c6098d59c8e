import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client, type ClientOptions, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { describe, expect, onTestFinished, test } from "vitest";
import { call, ERAS, gateway, whoami } from "../gateway/support.ts";
import { callText, type RunOptions } from "../support/machine.ts";
import { isRunning } from "../support/processes.ts";
import { startServe } from "../support/serve.ts";

const FORMS = { elicitation: { form: {} } };
const form = (message: string) => ({
  method: "elicitation/create",
  params: { message, requestedSchema: { type: "object", properties: {} } },
});

interface Caller {
  root?: string | string[];
  query?: Record<string, string>;
  capabilities?: object;
  /** Is given each question's text, and may hold back the answer. */
  asked?(message: string): unknown;
}

/** `roost serve` with one fixture server, `fx`. */
async function serving(era: ClientOptions, entry: object = {}, options: RunOptions = {}) {
  const pc = gateway();
  const resources = ["a", "b"].map((name) => ({ name, uri: `fx://${name}` }));
  pc.configure({ fx: { ...pc.fixture("fx", ...pc.serving("fx", { resources })), ...entry } });
  const served = await startServe(pc, { ...options, env: { ROOST_SYNC: "manual", ...options.env } });
  onTestFinished(served.stop);

  async function connect(name: string, { root, query, capabilities = FORMS, asked }: Caller = {}) {
    const all = { ...capabilities, ...(root && { roots: {} }) };
    const client = new Client({ name, version: "1" }, { ...era, capabilities: all });
    const roots = [root ?? []].flat().map((path) => ({ uri: pathToFileURL(path).href }));
    if (root) client.setRequestHandler("roots/list", () => ({ roots }));
    if ("elicitation" in all)
      client.setRequestHandler("elicitation/create", async ({ params }) => {
        await asked?.(params.message);
        return { action: "accept", content: { confirm: true } };
      });
    if ("sampling" in all)
      client.setRequestHandler("sampling/createMessage", () => ({
        model: name,
        role: "assistant",
        content: { type: "text", text: "" },
      }));
    const requestInit = { headers: { authorization: `Bearer ${served.mcpToken}` } };
    const url = new URL(`${served.mcp}?${new URLSearchParams(query)}`);
    await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
    onTestFinished(() => client.close());
    return client;
  }
  return { pc, served, connect };
}

describe.each(ERAS)("clients of the %s era", (_, era) => {
  test("use one process of a shared server, and each keep their own name and workspace", async () => {
    const entry = { confirm: ["count"], cwd: "~", shared: true };
    const { pc, served, connect } = await serving(era, entry, { env: { ROOST_AGENT: "the-shell" } });
    const [shop, blog, docs] = ["shop", "blog", "docs"].map((name) => pc.project(name));
    const clients = [
      await connect("claude-code", { root: shop }),
      await connect("claude-code", { root: blog }),
      await connect("codex-mcp-client", { query: { workspace: docs, agent: "writer" } }),
      await connect("gemini-cli-mcp-client"),
    ];
    for (const [at, client] of clients.entries()) {
      expect(await call(client, "fx", "count")).toMatch(new RegExp(`^${at + 1}\\b`));
      await callText(client, "remember", { text: `Fact number ${at}.` });
    }
    const { notes } = await served.api("memory list");
    expect(notes.map(({ text, author, project }) => [text, author, project]).sort()).toEqual([
      ["Fact number 0.", "laptop/claude-code", "shop"],
      ["Fact number 1.", "laptop/claude-code", "blog"],
      ["Fact number 2.", "laptop/writer", "docs"],
      ["Fact number 3.", "laptop/gemini", undefined],
    ]);
    expect((await whoami(clients[0], "fx")).capabilities).toEqual({});
    expect(await call(clients[0], "fx", "ask", form("Anyone?"))).toContain("Method not found");
    await expect(connect("codex", { query: { workspace: "nowhere" } })).rejects.toThrow();
  });

  test("share a server within a folder, and each hears that its state was lost", async () => {
    const { pc, connect } = await serving(era);
    const [shop, blog] = [pc.project("shop"), pc.project("我的 blog")];
    const clients = [
      await connect("claude-code", { root: shop }),
      await connect("claude-code", { root: blog }),
      await connect("codex", { query: { workspace: shop }, capabilities: {} }),
    ];
    const seen = await Promise.all(clients.map((client) => whoami(client, "fx")));
    expect(seen.map(({ cwd }) => basename(cwd))).toEqual(["shop", "我的 blog", "shop"]);
    expect(seen[2].pid).toBe(seen[0].pid);
    await call(clients[0], "fx", "crash");
    for (const [at, client] of clients.entries())
      expect((await call(client, "fx", "count")).includes("was lost")).toBe(at !== 1);
  });

  test("work in the URL's workspace, whatever their roots", async () => {
    const { pc, connect } = await serving(era);
    const client = await connect("codex", { root: pc.project("blog"), query: { workspace: pc.project("shop") } });
    expect(await callText(client, "read", { ref: "context" })).toContain(" in shop");
  });

  test("are asked a server's first question once other clients' calls have ended, and then share it no more", async () => {
    const { pc, connect } = await serving(era);
    const heard: string[] = [];
    const asker = await connect("codex", { asked: () => heard.push("codex") });
    const other = await connect("claude-code", { asked: () => heard.push("claude-code") });
    const { pid } = await whoami(asker, "fx");
    const asked = call(asker, "fx", "ask", { ...form("Who?"), until: join(pc.home, "go") });
    await expect.poll(() => pc.calls("fx")).toContain("ask");
    const held = call(other, "fx", "hold", { until: join(pc.home, "release") });
    await expect.poll(() => pc.calls("fx")).toContain("hold");
    pc.write("go", "");
    await expect.poll(() => pc.events("fx")).toContain("asked");
    pc.write("release", "");
    expect(await asked).toContain('"action":"accept"');
    await held;
    expect(heard).toEqual(["codex"]);
    expect((await whoami(asker, "fx")).pid).toBe(pid);
    expect(await call(other, "fx", "count")).toMatch(/^1\n.*state .* lost/);
  });

  test.each([
    ["different names", "codex"],
    ["the same name", "claude-code"],
  ])("with %s are each asked their own question at once, by a server that is known to ask", async (_, second) => {
    const { pc, connect } = await serving(era);
    await pc.ok(["call", "fx", "ask", JSON.stringify(form("Anyone?"))]);
    const heard: string[][] = [[], []];
    const clients = await Promise.all(
      ["claude-code", second].map((name, at) =>
        connect(name, {
          capabilities: { ...FORMS, sampling: {} },
          asked(message) {
            heard[at].push(message);
            return expect.poll(() => heard.every(({ length }) => length > 0)).toBe(true);
          },
        }),
      ),
    );
    const answers = await Promise.all(clients.map((client, at) => call(client, "fx", "ask", form(`${at}?`))));
    for (const answer of answers) expect(answer).toContain('"action":"accept"');
    expect(heard).toEqual([["0?"], ["1?"]]);
    const sample = { method: "sampling/createMessage", params: { messages: [], maxTokens: 1 } };
    expect(await call(clients[1], "fx", "ask", sample)).toContain(`"model":"${second}"`);
  });

  test("are not asked what another's cancelled call may have asked, and are when they call again", async () => {
    const { pc, connect } = await serving(era);
    const heard: string[] = [];
    const gone = await connect("codex");
    const other = await connect("claude-code", { asked: (message) => heard.push(message) });
    const until = join(pc.home, "go");
    const giveUp = new AbortController();
    const args = { server: "fx", tool: "ask", arguments: { ...form("Another's?"), until } };
    gone.callTool({ name: "call_mcp_tool", arguments: args }, { signal: giveUp.signal }).catch(() => {});
    await expect.poll(() => pc.calls("fx")).toEqual(["ask"]);
    giveUp.abort();
    await expect.poll(() => pc.events("fx")).toContain("cancelled");
    const first = call(other, "fx", "ask", { ...form("Yours?"), until });
    await expect.poll(() => pc.calls("fx")).toEqual(["ask", "ask"]);
    pc.write("go", "");
    expect(await first).toContain("Call again");
    expect(await call(other, "fx", "ask", form("Again?"))).toContain('"action":"accept"');
    expect(heard).toEqual(["Again?"]);
  });

  test("give a server all their roots, and none if they have none", async () => {
    const { pc, connect } = await serving(era);
    const [shop, docs] = [pc.project("shop"), pc.project("docs")];
    const rootsOf = async (caller: Caller) =>
      JSON.parse(await call(await connect("codex", caller), "fx", "ask", { method: "roots/list" })).roots;
    expect(await rootsOf({ query: { workspace: shop } })).toEqual([]);
    expect(await rootsOf({ root: [shop, docs] })).toEqual(
      [shop, docs].map((path) => ({ uri: pathToFileURL(path).href })),
    );
  });

  test("get a server that knows what they can do, once it has asked what they cannot answer", async () => {
    const { connect } = await serving(era);
    const client = await connect("codex", { capabilities: {} });
    expect(await call(client, "fx", "ask", form("Which?"))).toContain("Call again");
    expect((await whoami(client, "fx")).capabilities).toEqual({});
  });

  test("share a server that works in its roots only with those that have the same", async () => {
    const { pc, connect } = await serving(era, { cwd: "~" });
    const [shop, blog] = [pc.project("shop"), pc.project("blog")];
    const clients = await Promise.all([shop, shop, blog].map((root, at) => connect(`agent${at}`, { root })));
    expect(await call(clients[0], "fx", "ask", { method: "roots/list" })).toContain("shop");
    expect(await call(clients[2], "fx", "ask", { method: "roots/list" })).toContain("blog");
    const counts = [];
    for (const client of clients) counts.push(await call(client, "fx", "count"));
    expect(counts).toEqual(["1", "2", "1"]);
  });
});

test("a shared server's progress, log messages and resource updates reach no client but their own", async () => {
  const { pc, connect } = await serving({});
  const clients = [await connect("codex"), await connect("claude-code")];
  const heard = clients.map((client) => {
    const all: string[] = [];
    client.fallbackNotificationHandler = async ({ params }) => void all.push(params?.data ?? params?.uri);
    return all;
  });
  const say = (at: number, method: string, params: object) => call(clients[at], "fx", "notify", { method, params });
  // A client's own stream opens a moment after its handshake.
  await expect
    .poll(() => say(0, "notifications/message", { level: "info", data: "alone" }).then(() => heard[0]))
    .toContain("alone");

  const progress = [0, 0];
  const args = { server: "fx", tool: "hold", arguments: { until: join(pc.home, "go") } };
  const held = clients.map((client, at) =>
    client.callTool({ name: "call_mcp_tool", arguments: args }, { onprogress: () => progress[at]++ }),
  );
  await expect.poll(() => progress).toEqual([1, 1]);
  pc.write("go", "");
  await Promise.all(held);

  await say(1, "notifications/message", { level: "info", data: "private" });
  for (const [at, uri] of ["fx://a", "fx://b"].entries()) {
    await expect.poll(() => clients[at].subscribeResource({ uri }).then(() => heard[at].at(-1))).toBe(uri);
  }
  expect(heard.map((all) => [...new Set(all)].filter(Boolean))).toEqual([["alone", "fx://a"], ["fx://b"]]);
  await expect.poll(() => pc.read(".roost/logs/mcp/fx.log")).toContain("private");
});

test("long integers keep every digit over HTTP, both as Roost serves and as it calls", async () => {
  const { pc, served } = await serving({});
  pc.configure({ fx: pc.fixture("fx", "--verbatim") });
  const far = gateway();
  const remote = { url: served.mcp, headers: { authorization: `Bearer ${served.mcpToken}` } };
  far.configure({ near: remote });
  const args = '{"server":"fx","tool":"give","arguments":{"id":1234567890123456789}}';
  expect(await far.ok(["--json", "call", "near", "call_mcp_tool", args])).toContain('"id": 1234567890123456789');

  const post = (body: string, session?: string | null) =>
    fetch(served.mcp, {
      method: "POST",
      body,
      headers: {
        ...remote.headers,
        ...(session && { "mcp-session-id": session }),
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      },
    });
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "rust", version: "1" } };
  const { headers } = await post(JSON.stringify({ jsonrpc: "2.0", id: 0, method: "initialize", params }));
  const request = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"call_mcp_tool","arguments":${args}}}`;
  expect(await (await post(request, headers.get("mcp-session-id"))).text()).toContain('{"id":1234567890123456789}');
});

test("tools that are made eager at the same moment all stay so", async () => {
  const { pc, served } = await serving({});
  await pc.ok(["server", "refresh"]);
  await Promise.all(["echo", "count"].map((tool) => served.api("server eager", { server: "fx", tool, eager: true })));
  expect(JSON.parse(pc.read(".roost/mcp_config.json")).mcpServers.fx.eager).toEqual(["echo", "count"]);
});

test("one workspace's idle time-out does not end a server that another's client uses", async () => {
  const { pc, connect } = await serving({}, { cwd: "~" });
  const [shop, blog] = [pc.project("shop"), pc.project("blog")];
  pc.write("blog/.roost/mcp_config.json", {
    mcpServers: { fx: { idleTimeout: 0.001 }, own: { ...pc.fixture("own"), idleTimeout: 0.001 } },
  });
  await pc.ok(["trust", "--yes"], { cwd: blog });
  const [patient, hasty] = [await connect("codex", { root: shop }), await connect("codex", { root: blog })];
  expect(await call(patient, "fx", "count")).toBe("1");
  expect(await call(hasty, "fx", "count")).toBe("2");
  await call(hasty, "own", "count");
  await expect.poll(() => pc.starts("own").filter(isRunning)).toEqual([]);
  expect(await call(patient, "fx", "count")).toBe("3");
});

test("a client's server stops when the client goes without a word", async () => {
  const { pc, connect } = await serving({});
  const client = await connect("codex");
  let streaming = false;
  client.fallbackNotificationHandler = async () => {
    streaming = true;
  };
  const params = { level: "info", data: "" };
  await expect
    .poll(() => call(client, "fx", "notify", { method: "notifications/message", params }).then(() => streaming))
    .toBe(true);
  await client.close();
  await expect.poll(() => pc.starts("fx").filter(isRunning), { timeout: 45_000 }).toEqual([]);
});
