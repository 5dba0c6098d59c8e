import * as z from "zod";
import { defineAction } from "../../../core/action.ts";
import { readConfig } from "../../../core/config-file.ts";
import { RoostError } from "../../../core/errors.ts";
import { layersOf } from "../layers.ts";
import { removeServer } from "../store.ts";
import { chosenTier, tierFlags } from "./tier-flags.ts";

export const serverRemove = defineAction({
  name: "server remove",
  description: "Remove an MCP server from the last tier that names it.",
  input: z.object({ name: z.string().describe("the server"), ...tierFlags }),
  positionals: ["name"],
  examples: ["roost server remove files"],
  async run(given, session) {
    const { name, dryRun } = given;
    const wanted = chosenTier(given);
    const layer = layersOf(session).findLast(
      ({ tier, file }) => tier === (wanted ?? tier) && Object.hasOwn(readConfig(file)?.entries ?? {}, name),
    );
    if (!layer) throw new RoostError("no-server", `There is no server "${name}" here.`, "See: roost server list");
    const { tier, file } = layer;
    if (tier === "plugin" || tier === "file") {
      const cure = `Turn the plugin off, or add "${name}": {"disabled": true} to the nest's mcp_config.json.`;
      throw new RoostError("not-ours", `"${name}" comes from a plugin, in ${file}.`, cure);
    }
    if (!dryRun) await removeServer(session, tier, name);
    return { name, tier, file, dryRun };
  },
  text: ({ name, file, dryRun }) => `${dryRun ? "Would remove" : "Removed"} ${name} from ${file}.`,
});
