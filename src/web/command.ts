import * as z from "zod";
import { defineAction } from "../core/action.ts";

export const serve = defineAction({
  name: "serve",
  description: "Open the dashboard, and serve MCP over HTTP, on this machine only.",
  input: z.object({
    port: z.number().int().min(0).max(65535).optional().describe("the port (default: 7667; 0 takes any free one)"),
    open: z.boolean().default(true).describe("only print the address"),
    newToken: z.boolean().default(false).describe("replace the tokens, so that the old ones stop working"),
  }),
  examples: ["roost serve", "roost serve --port 8080 --no-open"],
  syncsItself: true,
  run: async (options, session) => (await import("./listen.ts")).listen(session, options),
  text: ({ url, mcp, mcpToken }) =>
    [
      `Dashboard  ${url}`,
      `MCP        ${mcp}`,
      `           Authorization: Bearer ${mcpToken}`,
      "Press Ctrl+C to stop.",
    ].join("\n"),
});
