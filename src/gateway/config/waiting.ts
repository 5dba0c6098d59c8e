import { readConfig } from "../../core/config-file.ts";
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
      const entries = readConfig(layer.file)?.entries ?? {};
      const verdict = judge(session, layer, entries);
      const { tier, file } = layer;
      return verdict.waiting.map((name) => ({ name, tier, file, before: verdict.entries[name], after: entries[name] }));
    });
}
