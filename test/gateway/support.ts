import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Client, ClientOptions } from "@modelcontextprotocol/client";
import { machine } from "../support/fixtures.ts";
import { callText, type Machine, REPO } from "../support/machine.ts";

export const FIXTURE = join(REPO, "test/support/fixture-server.js");
export const CONFIG = ".roost/mcp_config.json";
export const ERAS: [string, ClientOptions][] = [
  ["old", {}],
  ["new", { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
];

/** A machine whose servers are fixtures, with what a test needs to set them up and watch them. */
export function gateway(on: Machine = machine()) {
  const events = (label: string) => {
    const file = join(on.home, `${label}.events`);
    return existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : [];
  };
  return Object.assign(on, {
    fixture: (label: string, ...flags: string[]) => ({
      command: process.execPath,
      args: [FIXTURE, "--label", label, "--record", join(on.home, `${label}.events`), ...flags],
    }),
    /** The flags that make a fixture serve these lists. */
    serving: (label: string, catalog: object) => ["--catalog", on.write(`${label}.catalog.json`, catalog)],
    configure: (mcpServers: object, rest = {}) => on.write(CONFIG, { ...rest, mcpServers }),
    events,
    starts: (label: string) => events(label).flatMap((line) => (line.startsWith("start") ? Number(line.slice(6)) : [])),
    calls: (label: string) => events(label).flatMap((line) => (line.startsWith("call") ? line.slice(5) : [])),
  });
}

export const call = (client: Client, server: string, tool: string, args?: unknown) =>
  callText(client, "call_mcp_tool", { server, tool, arguments: args });

export const whoami = async (client: Client, server: string) =>
  JSON.parse((await call(client, server, "whoami")).split("\n")[0]!);

export const toolNames = async (client: Client) => (await client.listTools()).tools.map(({ name }) => name);

export const toolWith = (name: string, inputSchema: object = {}, rest = {}) => ({
  name,
  inputSchema: { type: "object", ...inputSchema },
  ...rest,
});

export function filesUnder(folder: string): string[] {
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, String(name)));
  return paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}
