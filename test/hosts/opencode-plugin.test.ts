// OpenCode gives no sign when its plugin decides to do nothing, so these cases stand in for its client. What the
// plugin does in the real OpenCode is tested in test/real.
import { expect, onTestFinished, test, vi } from "vitest";
import { job } from "../workflow/job.ts";

async function connected(state: { rules?: object[]; last?: object }) {
  const { on, cwd: directory, start } = job();
  on.write(".config/opencode/opencode.json", { permission: { "*": "ask", db_read: "allow" } });
  await on.ok(["connect", "opencode"]);
  await start("a");
  // The plugin's hooks inherit the environment and arguments of the process that loads it.
  const { env, argv } = process;
  Object.assign(process, { env: on.env, argv: ["opencode"] });
  onTestFinished(() => void Object.assign(process, { env, argv }));
  const [prompted, replied] = [vi.fn(), vi.fn()];
  const client = {
    app: { agents: async () => ({ data: [{ name: "build", permission: state.rules }] }) },
    session: {
      get: async () => ({ data: {} }),
      message: async () => ({ data: { info: { agent: "build" } } }),
      messages: async () => ({ data: [{ info: { id: "m", ...state.last } }] }),
      promptAsync: prompted,
    },
    postSessionIdPermissionsPermissionId: replied,
  };
  const source = Buffer.from(on.read(".config/opencode/plugins/roost.js")).toString("base64");
  const plugin = await (await import(`data:text/javascript;base64,${source}`)).Roost({ client, directory });
  const emit = (type: string, more = {}) => plugin.event({ event: { type, properties: { sessionID: "a", ...more } } });
  return { plugin, emit, prompted, replied };
}

test("only a turn that the agent ended itself is sent back, and only once", async () => {
  const state = { last: {} };
  const { emit, prompted } = await connected(state);
  const cutOff = [
    { finish: "stop", error: { name: "MessageAbortedError" } },
    { finish: "tool-calls" },
    { role: "user" },
  ];
  for (state.last of [...cutOff, { finish: "stop", summary: true }]) await emit("session.idle");
  expect(prompted).not.toHaveBeenCalled();
  state.last = { finish: "stop" };
  await Promise.all([emit("session.idle"), emit("session.idle")]);
  expect(prompted.mock.calls.map(([{ body }]) => body.parts[0].text)).toEqual([expect.stringContaining("is not done")]);
});

test("a prompt is answered only where the settings and OpenCode's merged rules both allow the tool", async () => {
  const state = { rules: [] as object[] };
  const { plugin, emit, replied } = await connected(state);
  const isSpared = async (tool: string, rules: Record<string, string>) => {
    state.rules = Object.entries({ "*": "ask", ...rules }).map(([permission, action]) => ({ permission, action }));
    const call = { tool: "roost_call_mcp_tool", sessionID: "a", callID: "c" };
    replied.mockClear();
    await plugin["tool.execute.before"](call, { args: { server: "db", tool } });
    await emit("permission.asked", { permission: call.tool, tool: { callID: "c" } });
    return replied.mock.calls.length > 0;
  };
  expect(await isSpared("read", { db_read: "allow" })).toBe(true);
  expect(await isSpared("write", { "db_*": "allow" })).toBe(false);
  expect(await isSpared("read", { db_read: "allow", "db_*": "ask" })).toBe(false);
  expect(await isSpared("read", { db_read: "allow", roost_call_mcp_tool: "ask" })).toBe(false);
});
