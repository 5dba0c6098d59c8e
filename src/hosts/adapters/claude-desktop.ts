import { join } from "node:path";
import type { Host } from "../host.ts";
import { appData } from "./common.ts";

export const claudeDesktop: Host = {
  name: "claude-desktop",
  title: "Claude Desktop",
  movedBy: ["APPDATA", "XDG_CONFIG_HOME"],
  layout(place) {
    const root = join(appData(place), "Claude");
    return { markers: [root], servers: [{ file: join(root, "claude_desktop_config.json"), path: ["mcpServers"] }] };
  },
  entry: (launch) => launch,
  sends: { tools: "whole", skills: "none" },
};
