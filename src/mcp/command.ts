import * as z from "zod";
import { defineAction } from "../core/action.ts";
import { configFlag, withConfig } from "../gateway/actions.ts";

export const mcp = defineAction({
  name: "mcp",
  description: "Serve MCP on stdio; this is what hosts start",
  input: z.object({
    config: configFlag,
    host: z.string().optional().describe("the host that starts it, such as codex (default: the client's own name)"),
  }),
  examples: ["roost mcp", "roost mcp --config ~/.gemini/antigravity/mcp_config.json --config .gemini/mcp_config.json"],
  syncsItself: true,
  sharesTerminal: true,
  run: async ({ config, host }, session) =>
    (await import("./main.ts")).serveOnStdio({ ...withConfig(session, config), host }),
  text: () => "",
});
