import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Host, ToolRule } from "../host.ts";
import { commandFile, inToolName, objectOf, sharedSkills } from "./common.ts";
import { pluginPrelude, pluginReply } from "./plugin-shim.ts";

const PLUGIN = `
export const Roost = async ({ directory: cwd }) => ({
  "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
    const context = sessionID && (await contextFor(sessionID, cwd));
    if (context) system.push(context);
  },
  "chat.message": async ({ sessionID: session_id }, { parts }) => {
    const typed = parts.find((part) => part.type === "text");
    if (!typed || !contexts.has(session_id)) return;
    const { context } = await ask("prompt", { session_id, cwd, prompt: typed.text });
    if (context) parts.push({ ...typed, id: typed.id + "r", text: context, synthetic: true });
  },
  "tool.execute.before": async ({ tool: tool_name, sessionID: session_id }, { args: tool_input }) => {
    const { deny } = await ask("pre-tool", { session_id, cwd, tool_name, tool_input });
    if (deny) throw new Error(deny);
  },
  "tool.execute.after": async ({ tool: tool_name, sessionID: session_id, args: tool_input }, result) => {
    const tool_response = result?.content ?? result?.output;
    const { context } = await ask("post-tool", { session_id, cwd, tool_name, tool_input, tool_response });
    if (context && Array.isArray(result?.content)) result.content.push({ type: "text", text: context });
    else if (context && result) result.output += "\\n\\n" + context;
  },
  dispose: () => Promise.all([...contexts.keys()].map((session) => endSession(session, cwd))),
});
`;

const patternsIn = (settings: unknown) =>
  ["tools", "permission"].flatMap((key) => Object.entries(objectOf(objectOf(settings)[key])));

/** The globs for a server's tools that a pattern over `<server>_<tool>` makes. `*` alone holds for Roost's tools too. */
function toolsNamed(pattern: string, server: string): string[] {
  const name = inToolName(server);
  if (pattern === `${name}*`) return ["*"];
  if (pattern.startsWith(`${name}_`)) return [pattern.slice(name.length + 1)];
  return /^\*./.test(pattern) ? [pattern, pattern.replace(/^\*_/, "")] : [];
}

export const opencode: Host = {
  name: "opencode",
  title: "OpenCode",
  program: "opencode",
  movedBy: ["XDG_CONFIG_HOME"],
  layout(place) {
    const root = join(place.env.XDG_CONFIG_HOME || join(place.userHome, ".config"), "opencode");
    const [plain, commented] = [join(root, "opencode.json"), join(root, "opencode.jsonc")];
    const [main, other] = existsSync(commented) && !existsSync(plain) ? [commented, plain] : [plain, commented];
    const own = join(root, "AGENTS.md");
    return {
      markers: [root],
      servers: [
        { file: main, path: ["mcp"] },
        { file: other, path: ["mcp"] },
      ],
      settings: main,
      hooks: join(root, "plugins", "roost.js"),
      // No `instructions`: making AGENTS.md would hide the person's CLAUDE.md, and the plugin has no limit.
      ownInstructions: [existsSync(own) ? own : join(place.userHome, ".claude", "CLAUDE.md")],
      skills: [sharedSkills(place), join(root, "skills")],
      groupsSkills: true,
      commands: join(root, "commands"),
      callers: [join(root, "agents"), join(root, "plugins")],
    };
  },
  projectServers: ["opencode.json", "opencode.jsonc"].map((file) => ({ file, path: ["mcp"] })),
  entry: ({ command, args }) => ({ type: "local", command: [command, ...args] }),
  rules(peek, layout, _project, servers) {
    const settings = layout.servers.flatMap(({ file }) => patternsIn(peek({ file, path: [] })));
    const decisions: Record<string, ToolRule["decision"]> = { false: "deny", deny: "deny", ask: "ask" };
    return servers.flatMap((server) =>
      settings.flatMap(([pattern, setting]) => {
        const decision = decisions[String(setting)];
        return decision ? toolsNamed(pattern, server).map((tool) => ({ server, tool, decision })) : [];
      }),
    );
  },
  limitedIn: (peek, layout, _project, server) =>
    layout.servers.find(({ file }) =>
      Object.values(objectOf(peek({ file, path: ["agent"] })))
        .flatMap(patternsIn)
        .some(([pattern]) => toolsNamed(pattern, server).length > 0),
    )?.file,
  hooks: {
    events: {
      "session-start": ["experimental.chat.system.transform"],
      prompt: ["chat.message"],
      "pre-tool": ["tool.execute.before"],
      "post-tool": ["tool.execute.after"],
      "session-end": ["dispose"],
    },
    contextLimit: Number.MAX_SAFE_INTEGER,
    tools: {
      write: ["write", "edit", "multiedit", "patch", "apply_patch"],
      shell: ["bash"],
      skill: ["skill"],
      mcp: ["", "_"],
    },
    shell: "none",
    install: (file, hooks) => [{ kind: "file", file, text: pluginPrelude(hooks) + PLUGIN }],
    reply: pluginReply,
  },
  commands: { files: (command) => ({ [`${command.name}.md`]: commandFile({ ...command, argumentHint: undefined }) }) },
  headless: () => ({ args: ["run", "--pure", "--title=roost"], env: { OPENCODE_PERMISSION: '{"*":"deny"}' } }),
  sends: { tools: "whole", skills: "located" },
};
