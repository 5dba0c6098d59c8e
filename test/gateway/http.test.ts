import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { modernServer } from "../support/modern-server.js";
import { call, gateway } from "./support.ts";

async function remote(admit = (_: IncomingHttpHeaders) => true) {
  const handler = createMcpHandler(modernServer);
  const serve = toNodeHandler(handler);
  const seen: IncomingHttpHeaders[] = [];
  const server = createServer((request, response) => {
    seen.push(request.headers);
    if (admit(request.headers)) void serve(request, response);
    else response.writeHead(401).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${(server.address() as any).port}`;
  return { host, url: `http://${host}/mcp`, seen, server };
}

test("a header's variable is sent when set; when empty or unset an error names it and nothing is sent", async () => {
  const { url, seen } = await remote();
  const pc = gateway();
  pc.configure({ s: { url, headers: { "x-api-key": "${K}" } } });
  for (const env of [{}, { K: "" }] as Record<string, string>[]) {
    expect(await pc.roost(["call", "s", "era"], { env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("needs K"),
    });
  }
  expect(seen).toEqual([]);
  expect(await pc.ok(["call", "s", "era"], { env: { K: "sesame" } })).toBe("modern\n");
  expect(new Set(seen.map((headers) => headers["x-api-key"]))).toEqual(new Set(["sesame"]));
});

test("an Antigravity entry with only serverUrl is a remote server, and credentials in a URL are sent", async () => {
  const { host, seen } = await remote();
  const pc = gateway();
  const file = pc.write("antigravity.json", { mcpServers: { s: { serverUrl: `http://li:p%40ssword@${host}/mcp` } } });
  expect(await call(await pc.mcp(["--config", file]), "s", "era")).toBe("modern");
  expect(seen[0]!.authorization).toBe(`Basic ${btoa("li:p@ssword")}`);
  expect(await pc.ok(["server", "logs", "s", "--config", file])).not.toContain("ssword");
});

test("a long integer reaches a remote server with every digit", async () => {
  const { url, server } = await remote();
  let sent = "";
  server.on("connection", (socket) => socket.on("data", (part) => (sent += part)));
  const pc = gateway();
  pc.configure({ s: { url } });
  await pc.ok(["call", "s", "era", '{"id":1234567890123456789}']);
  expect(sent).toContain('"arguments":{"id":1234567890123456789}');
});

test("a 401 names the login, or the key where the entry has one", async () => {
  const { url } = await remote(() => false);
  const pc = gateway();
  pc.configure({
    s: { url },
    keyed: { url, headers: { Authorization: "Bearer ${K:-old}" } },
    old: { url, type: "sse" },
  });
  const client = await pc.mcp();
  expect(await call(client, "s", "era")).toMatch(/401.*roost server login s/s);
  expect(await call(client, "old", "era")).toMatch(/401.*roost server login old/s);
  expect(await call(client, "keyed", "era")).toMatch(/401.*Renew the key/s);
});

test("a connection that drops during a call fails that call, and the next one works", async () => {
  const { url, server, seen } = await remote();
  const pc = gateway();
  pc.configure({ s: { url } });
  const client = await pc.mcp();
  const request = { name: "call_mcp_tool", arguments: { server: "s", tool: "wait" } };
  const { content } = await client.callTool(request, { onprogress: () => server.closeAllConnections() });
  expect((content[0] as any).text).toMatch(/connection was lost.*not repeated/s);
  expect(await call(client, "s", "era")).toBe("modern");
  expect(seen.filter((headers) => headers["mcp-name"] === "wait")).toHaveLength(1);
});

test.each(["http://", "socks5://", ""])("a remote server is reached through a proxy at %sHOST", async (scheme) => {
  const { server, url } = await remote();
  const tunnelled: string[] = [];
  const proxy = createServer().listen(0, "127.0.0.1");
  proxy.on("connect", (request, socket) => {
    tunnelled.push(request.url!);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    server.emit("connection", socket);
  });
  await once(proxy, "listening");
  onTestFinished(() => void proxy.close());
  const pc = gateway();
  // The same server, under a name that is not exempt as loopback.
  const far = new URL(url.replace("127.0.0.1", "[::ffff:127.0.0.1]"));
  pc.configure({ s: { url: far.href } });
  const env = { HTTP_PROXY: `${scheme}127.0.0.1:${(proxy.address() as any).port}` };
  expect(await pc.roost(["call", "s", "era"], { env })).toEqual({ code: 0, stdout: "modern\n", stderr: "" });
  expect(tunnelled).toContain(far.host);
});
