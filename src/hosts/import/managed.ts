import { join } from "node:path";
import { readText } from "../../core/files.ts";
import type { Session } from "../../core/session.ts";
import { inToolName } from "../adapters/common.ts";
import { filesAt } from "./files.ts";
import type { Origin } from "./job.ts";

/**
 * The first of an organisation's settings files that speaks of MCP or of this server's tools. Those rules go by names,
 * commands and URLs that the host would no longer see, and they can change at any time, so no copy could keep them.
 */
export function managedBy(session: Session, { host, layout }: Origin, server: string): string | undefined {
  const system = host.managed?.[session.platform] ?? host.managed?.linux;
  const places = [...(layout.managed ?? []), ...(system ? [join(session.env.ROOST_SYSTEM_ROOT ?? "", system)] : [])];
  const pattern = new RegExp(`mcp|"${inToolName(server)}[_*]`, "i");
  return places
    .flatMap((place) => filesAt(place, /\.(jsonc?|toml)$/i))
    .find((file) => pattern.test(readText(file) ?? ""));
}
