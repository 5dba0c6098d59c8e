import { type Client, ProtocolError, type RequestOptions, type Tool } from "@modelcontextprotocol/client";
import * as z from "zod";
import type { Offer } from "../catalog.ts";

const MAX_PAGES = 1000;

export type Lists = Pick<Offer, "tools" | "prompts" | "resources" | "templates">;

/** Resources can be rows or files without number. Those past the limit can still be read by URI. */
const MAX_RESOURCES = 5000;

const LISTS = {
  tools: { capability: "tools", method: "tools/list", field: "tools", id: "name" },
  prompts: { capability: "prompts", method: "prompts/list", field: "prompts", id: "name" },
  resources: { capability: "resources", method: "resources/list", field: "resources", id: "uri" },
  templates: {
    capability: "resources",
    method: "resources/templates/list",
    field: "resourceTemplates",
    id: "uriTemplate",
  },
} as const;

export const ALL_LISTS = Object.keys(LISTS) as (keyof Lists)[];

/** The SDK's own list calls refuse a whole list for one odd item, and stop at 64 pages. */
async function readList(client: Client, kind: keyof Lists, options: RequestOptions): Promise<object[]> {
  const { capability, method, field, id } = LISTS[kind];
  if (!client.getServerCapabilities()?.[capability]) return [];
  const items = new Map<string, object>();
  const cursors = new Set<unknown>();
  for (let cursor: unknown; !cursors.has(cursor); ) {
    if (cursors.add(cursor).size > MAX_PAGES) throw new Error(`${method} has over ${MAX_PAGES} pages`);
    const page = await client.request({ method, params: cursor ? { cursor } : {} }, z.looseObject({}), options);
    for (const item of Array.isArray(page[field]) ? page[field] : []) {
      if (typeof item?.[id] === "string") items.set(item[id], { name: item[id], ...item });
    }
    if (kind === "resources" && items.size >= MAX_RESOURCES) break;
    cursor = page.nextCursor || undefined;
  }
  return [...items.values()];
}

/** Hosts refuse a tool whose schema does not say that it takes an object. */
function withObjectSchema(tool: Tool): Tool {
  return tool.inputSchema?.type === "object" ? tool : { ...tool, inputSchema: { ...tool.inputSchema, type: "object" } };
}

export async function readLists(
  client: Client,
  kinds: (keyof Lists)[],
  options: RequestOptions,
): Promise<Partial<Lists>> {
  const lists = kinds.map(async (kind) => {
    const items = await readList(client, kind, options).catch((error) => {
      // Many servers declare prompts or resources and then cannot list them. Their tools still work.
      if (kind === "tools" && !(error instanceof ProtocolError && error.code === -32601)) throw error;
      return [];
    });
    return [kind, kind === "tools" ? (items as Tool[]).map(withObjectSchema) : items];
  });
  return Object.fromEntries(await Promise.all(lists));
}
