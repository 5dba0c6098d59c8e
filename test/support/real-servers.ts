import { tool } from "./tools.ts";

export interface StdioEntry {
  command: string;
  args: string[];
  env: Record<string, string>;
}

export function npmServer(bin: string, args: string[] = [], env: Record<string, string> = {}): StdioEntry {
  return { command: process.execPath, args: [tool(bin), ...args], env };
}

/** The ten servers on which gateways are compared. Their keys are placeholders, and their telemetry is off. */
export function tenServers(folder: string): Record<string, StdioEntry> {
  return {
    everything: npmServer("mcp-server-everything"),
    filesystem: npmServer("mcp-server-filesystem", [folder]),
    memory: npmServer("mcp-server-memory", [], { MEMORY_FILE_PATH: `${folder}/graph.jsonl` }),
    "sequential-thinking": npmServer("mcp-server-sequential-thinking"),
    github: npmServer("mcp-server-github"),
    gitlab: npmServer("mcp-server-gitlab", [], { GITLAB_PERSONAL_ACCESS_TOKEN: "placeholder" }),
    slack: npmServer("mcp-server-slack", [], { SLACK_BOT_TOKEN: "placeholder", SLACK_TEAM_ID: "T0" }),
    playwright: npmServer("playwright-mcp", ["--headless", "--isolated"]),
    "chrome-devtools": npmServer("chrome-devtools-mcp", ["--no-usage-statistics"], {
      CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1",
    }),
    notion: npmServer("notion-mcp-server"),
  };
}
