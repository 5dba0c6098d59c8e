import type { Session } from "../../core/session.ts";
import { layersOf } from "./layers.ts";
import { loadServers } from "./load.ts";
import type { Tier } from "./server.ts";
import { judge } from "./trust.ts";

/** One entry that waits for the person. Its versions are raw: mask them before they are shown. */
export interface Waiting {
  name: string;
  tier: Tier;
  file: string;
  before?: unknown;
  after?: unknown;
}

export function waitingForTrust(session: Session): Waiting[] {
  const { untrusted, problems } = loadServers(session);
  const unreadable = (file: string) => problems.some((problem) => problem.file === file && problem.line !== undefined);
  return layersOf(session)
    .filter(({ file }) => untrusted.some((waits) => waits.file === file) && !unreadable(file))
    .flatMap((layer) => {
      const { config, entries, waiting } = judge(session, layer);
      const { tier, file } = layer;
      return waiting.map((name) => ({ name, tier, file, before: entries[name], after: config?.entries[name] }));
    });
}
