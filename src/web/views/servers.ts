import type { Tool } from "@modelcontextprotocol/client";
import { estimateTokenCount } from "tokenx";
import * as z from "zod";
import { call } from "../../app/calling/call.ts";
import { perform } from "../../core/action.ts";
import { isObject, readConfig } from "../../core/config-file.ts";
import { formatDiagnostic } from "../../core/errors.ts";
import { stampOf } from "../../core/files.ts";
import type { Session } from "../../core/session.ts";
import { readActivity } from "../../gateway/activity.ts";
import { catalogFile, readTools } from "../../gateway/catalog.ts";
import { layerFor, layersOf } from "../../gateway/config/layers.ts";
import { shownLaunch } from "../../gateway/config/literals.ts";
import { loadServers } from "../../gateway/config/load.ts";
import { isAllowed, isEager, isReadOnly } from "../../gateway/config/policy.ts";
import { resolveLaunch } from "../../gateway/config/resolve.ts";
import type { Server } from "../../gateway/config/server.ts";
import { editServers } from "../../gateway/config/store.ts";
import { requireServer } from "../../gateway/lookup.ts";
import { redactor } from "../../gateway/redact.ts";
import { secretBlanker } from "../conceal.ts";
import { define } from "../operation.ts";

const MAX_SHOWN_CHARACTERS = 200_000;

type Priced = Tool & { tokens: number };

/** The list is read at every call of any agent, so schemas are counted only when they change. */
function pricedTools(session: Session, server: Server): Priced[] | undefined {
  const known = session.shared.once(pricedTools, () => new Map<string, { stamp: string; tools: Priced[] }>());
  const stamp = stampOf(catalogFile(session, server));
  if (!stamp) return undefined;
  if (known.get(server.key)?.stamp !== stamp) {
    const tools = readTools(session, server).map((tool) => {
      const sent = [`${server.name}__${tool.name}`, tool.description, tool.inputSchema];
      return { ...tool, tokens: estimateTokenCount(JSON.stringify(sent)) };
    });
    known.set(server.key, { stamp, tools });
  }
  return known.get(server.key)?.tools.filter(({ name }) => isAllowed(server, name));
}

const sum = (tools: Priced[] = []) => tools.reduce((total, { tokens }) => total + tokens, 0);

export const servers = define(z.object({}), (_, session) => {
  const { servers, disabled, untrusted, problems } = loadServers(session);
  const activity = readActivity(session);
  const rows = [...servers.values(), ...disabled].map((server) => {
    const {
      calls = 0,
      failures = 0,
      latenciesMs = [],
      lastCall,
      runningIn = [],
      fault,
    } = activity.get(server.key) ?? {};
    const tools = pricedTools(session, server);
    const eager = tools?.filter(({ name }) => isEager(server, name)) ?? [];
    const idle = fault ? "fault" : "idle";
    return {
      name: server.name,
      tier: server.tier,
      state: server.disabled ? "disabled" : runningIn.length > 0 ? "running" : idle,
      launch: shownLaunch(server.launch),
      fault,
      calls,
      failures,
      latenciesMs,
      lastCall,
      tools: tools?.length,
      eagerTools: eager.length,
      tokens: server.disabled ? 0 : sum(eager),
      tokensIfEager: sum(tools),
    } as const;
  });
  const waiting = untrusted.flatMap(({ servers }) => servers).length;
  return { servers: rows, waiting, problems: problems.map(formatDiagnostic) };
});

const name = z.string();

export const tools = define(z.object({ server: name }), (input, session) => {
  const server = requireServer(loadServers(session), input.server);
  return (pricedTools(session, server) ?? []).map((tool) => {
    const { name, description, inputSchema, tokens } = tool;
    return { name, description, inputSchema, tokens, eager: isEager(server, name), readOnly: isReadOnly(server, tool) };
  });
});

/** It goes in the file whose word on `eager` holds. A plugin's file is not the person's, so there it is overridden. */
export const setEager = define(
  z.object({ server: name, tool: name.optional(), eager: z.boolean() }),
  async (input, session) => {
    const { name, file } = requireServer(loadServers(session), input.server);
    const decides = layersOf(session).findLast((layer) => {
      const entry = readConfig(layer.file)?.entries[name];
      return layer.file === file || (isObject(entry) && entry.eager !== undefined);
    });
    const layer = decides && decides.tier !== "plugin" ? decides : layerFor(session, "nest");
    // Worked out under the file's lock, so that two quick switches both hold.
    const eagerTools = () => {
      const server = requireServer(loadServers(session), name);
      const all = readTools(session, server).map((tool) => tool.name);
      return all.filter((tool) => (tool === input.tool ? input.eager : isEager(server, tool)));
    };
    const edits = () => [{ name, path: ["eager"], value: input.tool === undefined ? input.eager : eagerTools() }];
    return { file: await editServers(session, layer, edits) };
  },
);

/** An agent gets a good result untouched. The page gets it without the values that the server was started with. */
export const tryTool = define(call.input.omit({ config: true }), async (input, session) => {
  const { secrets } = await resolveLaunch(session, requireServer(loadServers(session), input.server));
  const began = performance.now();
  const result = await perform(call, input, session);
  const ms = performance.now() - began;
  const text = (await secretBlanker(session))(redactor(secrets)(call.text(result, session)));
  const rest = text.length - MAX_SHOWN_CHARACTERS;
  return {
    ms,
    failed: result.isError === true,
    text: rest > 0 ? `${text.slice(0, MAX_SHOWN_CHARACTERS)}\n[${rest} more characters]` : text,
  };
});
