import type { Hooks } from "../core/hook.ts";

export const permissions: Hooks = {
  async "pre-tool"({ tool }, session) {
    if (tool?.mcp?.server !== "roost") return undefined;
    return (await import("./permissions.ts")).decide(session, tool.mcp.tool, tool.input);
  },
};

export const skillLinks: Hooks = {
  async "session-start"(_, session) {
    await (await import("./in-step.ts")).keepInStep(session);
    return undefined;
  },
};

export const memoryFlow: Hooks = {};
