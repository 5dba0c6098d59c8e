import type { CompleteRequestParams, CompleteResult } from "@modelcontextprotocol/server";
import type { Server } from "../gateway/config/server.ts";
import type { Guest } from "./guest.ts";
import { findPrompt } from "./prompts.ts";
import { relay } from "./relay.ts";
import { findResource } from "./resources.ts";

type Ref = CompleteRequestParams["ref"];

const NONE = { completion: { values: [] } };

async function inward(guest: Guest, ref: Ref): Promise<{ server: Server; ref: Ref } | undefined> {
  if (ref.type === "ref/resource") {
    const { server, uri } = await findResource(guest, ref.uri);
    return { server, ref: { ...ref, uri } };
  }
  const origin = await findPrompt(guest, ref.name);
  return "server" in origin ? { server: origin.server, ref: { ...ref, name: origin.prompt.name } } : undefined;
}

export async function complete(
  guest: Guest,
  params: CompleteRequestParams,
  signal: AbortSignal,
): Promise<CompleteResult> {
  const target = await inward(guest, params.ref);
  if (!target) return NONE;
  return relay({ ...guest.session, signal }, target.server, guest, async ({ client }, options) =>
    client.getServerCapabilities()?.completions ? client.complete({ ...params, ref: target.ref }, options) : NONE,
  );
}
