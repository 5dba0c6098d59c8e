import { join } from "node:path";
import type { Host } from "../host.ts";
import {
  allowRules,
  CONTEXT_LIMIT,
  claudeReply,
  commandFile,
  hookGroup,
  hookItems,
  permissionRules,
  USER_ONLY,
  WITH_FAILURES,
} from "./common.ts";

export const claudeCode: Host = {
  name: "claude-code",
  title: "Claude Code",
  program: "claude",
  movedBy: ["CLAUDE_CONFIG_DIR"],
  nestwork: "claude",
  layout({ userHome, env }) {
    const root = env.CLAUDE_CONFIG_DIR || join(userHome, ".claude");
    const config = join(env.CLAUDE_CONFIG_DIR || userHome, ".claude.json");
    return {
      markers: [root, config],
      servers: [{ file: config, path: ["mcpServers"] }],
      settings: join(root, "settings.json"),
      hooks: join(root, "settings.json"),
      instructions: join(root, "rules", "roost.md"),
      ownInstructions: [join(root, "CLAUDE.md"), join(root, "rules")],
      skills: [join(root, "skills")],
      commands: join(root, "commands"),
      callers: [join(root, "agents")],
      projectMemory: join(root, "projects"),
    };
  },
  projectServers: [{ file: ".mcp.json", path: ["mcpServers"] }],
  privateServers: ({ servers: [{ file }] }, project) => ({
    file,
    path: ["projects", project.replaceAll("\\", "/"), "mcpServers"],
  }),
  entry: (launch) => ({ type: "stdio", ...launch, alwaysLoad: true }),
  approve: (layout, tools) => allowRules(layout.settings, tools),
  rules(peek, layout, project, servers) {
    const local = project ? ["settings.json", "settings.local.json"].map((name) => join(project, ".claude", name)) : [];
    return permissionRules(peek, [layout.settings, ...local], servers);
  },
  hooks: {
    events: WITH_FAILURES,
    contextLimit: CONTEXT_LIMIT,
    tools: {
      write: ["Write", "Edit", "MultiEdit", "NotebookEdit"],
      shell: ["Bash", "PowerShell"],
      skill: ["Skill"],
      mcp: ["mcp__", "__"],
    },
    canAllow: true,
    shell: "bash",
    install: (file, hooks) => hookItems(file, hooks, hookGroup),
    // Cursor and VS Code run these hooks too, and have their own.
    isForeign: (raw, env) => "cursor_version" in raw || ("timestamp" in raw && !env.CLAUDE_CODE_ENTRYPOINT),
    read: (raw) => ({ ...raw, tool_response: raw.tool_response ?? raw.error }),
    reply: claudeReply,
  },
  commands: { native: ["goal"], files: (command) => ({ [`${command.name}.md`]: commandFile(command, USER_ONLY) }) },
  headless: () => ({
    args: ["-p", "--tools=", "--safe-mode", "--strict-mcp-config", "--no-session-persistence"],
  }),
  sends: { tools: "names", skills: "described", skillsLimit: 25_000, instructionsLimit: 4096 },
};
