import { unescape as decode } from "node:querystring";
import type { Session } from "../../core/session.ts";
import type { Call, Outcome } from "../../gateway/call.ts";
import type { ServerSet } from "../../gateway/config/server.ts";
import type { Exchange } from "../../gateway/downstream.ts";
import { requireServer } from "../../gateway/lookup.ts";
import { inRef, toolRef } from "../../gateway/search/tools.ts";
import { checkArguments, notReadOnly, unknownTool } from "../../gateway/vet.ts";
import { recordUse } from "../../search/hints.ts";
import { actionsOf } from "../features.ts";
import { BUILTIN, performAsTool, toolOf } from "./builtin.ts";

async function callBuiltin(session: Session, { tool, args, via }: Call): Promise<Outcome> {
  const tools = actionsOf("tools");
  const action = await tools[tool]?.();
  if (!action) throw unknownTool(BUILTIN, tool, Object.keys(tools));
  if (via === "query" && !action.readOnly) throw notReadOnly(BUILTIN, tool);
  checkArguments(BUILTIN, toolOf(tool, action), args);
  return { result: await performAsTool(action, args, session), redact: (text) => text };
}

/** A model copies names from refs, where a space is `%20`. */
function outOfRef(name: string): string {
  return name.includes("%") && inRef(decode(name)) === name ? decode(name) : name;
}

/** Loaded once, and only for an upstream call, since it brings the SDK's client. */
let gateway: typeof import("../../gateway/call.ts") | undefined;

/** Calls a tool of any server, the built-in one included. */
export async function dispatch(
  session: Session,
  set: ServerSet,
  given: string,
  asked: Call,
  exchange: Exchange,
): Promise<Outcome> {
  const name = set.servers.has(given) ? given : outOfRef(given);
  const call = { ...asked, tool: outOfRef(asked.tool) };
  const server = name === BUILTIN ? undefined : requireServer(set, name, [BUILTIN]);
  if (server) gateway ??= await import("../../gateway/call.ts");
  const outcome = await (server && gateway
    ? gateway.callTool(session, server, call, exchange)
    : callBuiltin(session, call));
  if (!outcome.result.isError) recordUse(session, toolRef(name, call.tool));
  return outcome;
}

/** A server's own JSON-RPC error in words, or undefined for any other failure. */
export function protocolErrorText(error: unknown): string | undefined {
  const { code, message, data } = error as { code?: unknown; message?: string; data?: unknown };
  if (typeof code !== "number") return undefined;
  const prefix = `MCP error ${code}: `;
  return `${message?.startsWith(prefix) ? "" : prefix}${message}${data === undefined ? "" : `\n${JSON.stringify(data)}`}`;
}
