import {
  type JSONRPCMessage,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
  type SubscriptionsListenRequestParams,
} from "@modelcontextprotocol/server";
import { version } from "../../package.json";
import type { Guest } from "./guest.ts";

const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
};

// A host's start asks only for the tool list, and should pay for nothing else.
const prompts = () => import("./prompts.ts");
const resources = () => import("./resources.ts");
const turns = () => import("./turn.ts");

/** An SDK server for one client, on any transport. Closing it lets go of all that the client held. */
export async function createServer(guest: Guest): Promise<Server> {
  const instructions = await guest.briefing.instructions(guest.session, guest.servers);
  const server = new Server({ name: "roost", title: "Roost", version }, { capabilities: CAPABILITIES, instructions });
  guest.attach(server);

  server.setRequestHandler("tools/list", async (_, context) => {
    await guest.arrive(context.mcpReq.envelope);
    return { tools: await guest.listTools() };
  });
  server.setRequestHandler("prompts/list", async (_, context) => {
    await guest.arrive(context.mcpReq.envelope);
    return { prompts: await (await prompts()).listPrompts(guest) };
  });
  server.setRequestHandler("resources/list", async (_, context) => {
    await guest.arrive(context.mcpReq.envelope);
    return { resources: await (await resources()).listResources(guest) };
  });
  server.setRequestHandler("resources/templates/list", async (_, context) => {
    await guest.arrive(context.mcpReq.envelope);
    return { resourceTemplates: await (await resources()).listTemplates(guest) };
  });

  let call: typeof import("./tools.ts").handleCall | undefined;
  const onCall = async ({ params }: { params?: object }, context: ServerContext) => {
    call ??= (await import("./tools.ts")).handleCall;
    return call(guest, context, params);
  };
  // A registered handler has its request parsed twice more and its result rewritten to the kinds that the SDK knows.
  // Only the new era needs one, for `input_required`.
  if (guest.era === "modern") server.setRequestHandler("tools/call", onCall);
  else
    server.fallbackRequestHandler = (request, context) => {
      if (request.method === "tools/call") return onCall(request, context);
      throw new ProtocolError(ProtocolErrorCode.MethodNotFound, "Method not found");
    };

  server.setRequestHandler("prompts/get", async ({ params }, context) =>
    (await turns()).takeTurn(guest, context, params, async (turn) => (await prompts()).getPrompt(turn, params)),
  );
  server.setRequestHandler("resources/read", async ({ params }, context) =>
    (await turns()).takeTurn(guest, context, params, async (turn) => (await resources()).readResource(turn, params)),
  );

  for (const method of ["resources/subscribe", "resources/unsubscribe"] as const) {
    server.setRequestHandler(method, async ({ params }, context) => {
      await guest.arrive(context.mcpReq.envelope);
      return (await resources()).follow(guest, params.uri, method === "resources/subscribe");
    });
  }
  server.setRequestHandler("completion/complete", async ({ params }, context) => {
    await guest.arrive(context.mcpReq.envelope);
    return (await import("./completions.ts")).complete(guest, params, context.mcpReq.signal);
  });
  return server;
}

/**
 * The SDK's entry points answer `subscriptions/listen` themselves, and no handler sees it. So a transport shows each
 * message here too, and the resources that it names are followed at their servers.
 */
export async function overhear(guest: Guest, message: JSONRPCMessage): Promise<void> {
  if (!("method" in message) || message.method !== "subscriptions/listen") return;
  const { notifications, _meta } = (message.params ?? {}) as Partial<SubscriptionsListenRequestParams>;
  const uris = notifications?.resourceSubscriptions;
  if (!Array.isArray(uris)) return;
  await guest.arrive(_meta);
  const { follow } = await resources();
  await Promise.allSettled(uris.map((uri) => follow(guest, uri, true)));
}
