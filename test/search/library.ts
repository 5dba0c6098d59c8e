import { join } from "node:path";
import type { Client, Tool } from "@modelcontextprotocol/client";
import { callText, type Machine, REPO } from "../support/machine.ts";

const FIXTURE = join(REPO, "test/support/fixture-server.js");

/** Entries for real stdio servers that list these tools and echo each call. */
export function serversFor(
  machine: Machine,
  catalogs: Record<string, Partial<Tool>[]>,
  extra: Record<string, object> = {},
) {
  const entry = (name: string, tools: Partial<Tool>[]) => {
    const full = tools.map((tool) => ({ inputSchema: { type: "object" }, ...tool }));
    const catalog = machine.write(`catalogs/${name}.json`, { tools: full });
    return { command: process.execPath, args: [FIXTURE, "--catalog", catalog], ...extra[name] };
  };
  return Object.fromEntries(Object.entries(catalogs).map(([name, tools]) => [name, entry(name, tools)]));
}

export function writeServers(...given: Parameters<typeof serversFor>): void {
  given[0].write(".roost/mcp_config.json", { mcpServers: serversFor(...given) });
}

export function writeSkill(machine: Machine, name: string, description: string, body = "", plugin?: string): string {
  const text = `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\n${body}`;
  return machine.write(`.roost/nest/${plugin ? `plugins/${plugin}/` : ""}skills/${name}/SKILL.md`, text);
}

export function writeNotes(machine: Machine, topic: string, lines: string[]): string {
  return machine.write(`.roost/nest/agents/laptop/claude/${topic}.md`, `${lines.join("\n")}\n`);
}

/** The refs of the hits that the MCP `search` tool gives. */
export async function refsFor(client: Client, query: string, more: object = {}): Promise<string[]> {
  return (
    (await callText(client, "search", { query, ...more })).match(/^(tool|skill|memory|knowledge|mail):\S+/gm) ?? []
  );
}
