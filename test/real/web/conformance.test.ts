import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { machine } from "../../support/fixtures.ts";
import { REPO } from "../../support/machine.ts";
import { type Served, startServe } from "../../support/serve.ts";
import { tool } from "../../support/tools.ts";

/** The suite can send no token, and knows its fixtures by their bare names. This adds the two, and nothing else. */
async function adapterTo(served: Served, workspace: string): Promise<string> {
  const qualified = (words: string) => words.replace(/(?<=^|"name":")(?=test_|json_schema_)/g, "fx__");
  const adapter = createServer(async (incoming, outgoing) => {
    const { "content-length": _, ...headers } = incoming.headers;
    if (headers["mcp-name"]) headers["mcp-name"] = qualified(String(headers["mcp-name"]));
    const body = qualified(await text(incoming));
    const options = { method: incoming.method, headers: { ...headers, authorization: `Bearer ${served.mcpToken}` } };
    const passed = request(`${served.mcp}?${new URLSearchParams({ workspace })}`, options, (answer) => {
      const { "content-length": _, ...headers } = answer.headers;
      outgoing.writeHead(answer.statusCode ?? 502, headers).flushHeaders();
      answer.setEncoding("utf8").on("data", (part) => outgoing.write(part.replaceAll('"name":"fx__', '"name":"')));
      answer.on("close", () => outgoing.end());
    });
    passed.on("error", () => outgoing.destroy()).end(body);
    outgoing.on("close", () => passed.destroy());
  }).listen(0, "127.0.0.1");
  await once(adapter, "listening");
  onTestFinished(() => void adapter.close().closeAllConnections());
  return `http://127.0.0.1:${adapter.address().port}/mcp`;
}

/** One scenario allows its calls half a second, in which a busy machine cannot also start its clients' servers. */
async function startServers(url: string): Promise<void> {
  for (const capabilities of [{ elicitation: {} }, {}]) {
    const options = { versionNegotiation: { mode: { pin: "2026-07-28" } }, capabilities };
    const client = new Client({ name: "conformance-client", version: "1" }, options);
    if (capabilities.elicitation) client.setRequestHandler("elicitation/create", () => ({ action: "cancel" }));
    await client.connect(new StreamableHTTPClientTransport(new URL(url)));
    await client.callTool({ name: capabilities.elicitation ? "test_streaming_elicitation" : "test_simple_text" });
    await client.close();
  }
}

test.each(["2025-11-25", "2026-07-28"])(
  "passes the conformance suite of %s, but for what the docs list",
  async (revision) => {
    const on = machine();
    const fx = { command: process.execPath, args: [join(import.meta.dirname, "conformance-upstream.js")], eager: true };
    on.write(".roost/mcp_config.json", { mcpServers: { fx } });
    await on.ok(["server", "refresh"]);
    const served = await startServe(on);
    onTestFinished(served.stop);

    const results = join(on.root, "results");
    const url = await adapterTo(served, on.project("shop"));
    await startServers(url);
    const args = ["server", "--url", url, "--suite", "all", "--spec-version", revision];
    await on.run(tool("node"), [tool("conformance"), ...args, "--output-dir", results]);

    const scenarios = readdirSync(results).map((folder) => ({
      name: folder.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, ""),
      failures: JSON.parse(readFileSync(join(results, folder, "checks.json"), "utf8")).filter(
        ({ status }) => status === "FAILURE",
      ),
    }));
    const rows = readFileSync(join(REPO, "docs/dashboard.md"), "utf8")
      .split("\n")
      .filter((line) => line.startsWith(`| ${revision} |`));
    const listed = rows.flatMap((row) => row.split("|")[2].match(/(?<=`)[\w-]+(?=`)/g));
    expect(scenarios.length).toBeGreaterThan(30);
    const failed = scenarios.filter(({ failures }) => failures.length > 0);
    const unlisted = failed.filter(({ name }) => !listed.includes(name));
    expect(failed.map(({ name }) => name).sort(), JSON.stringify(unlisted)).toEqual(listed.sort());
  },
);
