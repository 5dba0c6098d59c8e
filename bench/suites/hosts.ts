import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { writeSkills } from "../generate-skills.ts";
import { percentile, type Suite } from "../harness.ts";

const RUNS = 41;

export const suite: Suite = async (bench) => {
  const machine = bench.machine();
  const cwd = machine.project("shop", "git@example.com:acme/shop.git");
  await machine.ok(["init", "--no-connect"]);
  await machine.ok(["remember", "Prices are kept in whole cents."], { cwd });
  await machine.ok(["connect", "claude-code"]);
  const { hooks } = JSON.parse(machine.read(".claude/settings.json"));

  const time = (command: string, args: string[], input = "") => {
    const start = performance.now();
    const { status } = spawnSync(command, args, { cwd, env: machine.env, input });
    if (status !== 0) throw new Error(`${args.join(" ")} exited ${status}`);
    return performance.now() - start;
  };
  /** Through the command that connect wrote, in turn with a bare start, so that other load falls on both alike. */
  function measure(name: string, event: string, payload: object, atMost?: number) {
    const input = JSON.stringify({ session_id: "s", cwd, hook_event_name: event, ...payload });
    const pairs = Array.from({ length: RUNS }, () => [
      time("sh", ["-c", hooks[event][0].hooks[0].command], input),
      time(process.execPath, ["-e", "0"]),
    ]);
    const [value = 0, bare = 0] = [0, 1].map((side) =>
      percentile(
        pairs.map((pair) => pair[side] ?? 0),
        0.5,
      ),
    );
    const target = atMost ? { atMost, ratio: true } : undefined;
    bench.report({ name, value, unit: "ms", baseline: { name: "bare node", value: bare }, target });
  }

  const edit = { tool_name: "Edit", tool_input: { file_path: join(cwd, "a.ts"), old_string: "a", new_string: "b" } };
  measure("hook at a session's start", "SessionStart", { source: "startup" });
  measure("hook before an unrelated edit", "PreToolUse", edit, 1.5);
  measure("hook after an unrelated edit", "PostToolUse", edit, 1.5);
  measure("hook before a shell command", "PreToolUse", { tool_name: "Bash", tool_input: { command: "npm test" } });
  const call = { tool_name: "mcp__roost__call_mcp_tool", tool_input: { server: "db", tool: "query" } };
  measure("hook before a call through Roost", "PreToolUse", call);
  measure("hook at a prompt", "UserPromptSubmit", { prompt: "Go on." });
  measure("hook at a stop", "Stop", {});

  const baseline = await bench.bareNode();
  const crowded = bench.machine();
  const projects = Object.fromEntries(
    Array.from({ length: 5000 }, (_, at) => [`/work/${at}`, { history: ["x".repeat(900)] }]),
  );
  crowded.write(".claude.json", { projects });
  writeSkills(join(crowded.home, ".claude", "skills"), 200);
  const all = ["claude-code", "codex", "gemini", "opencode", "antigravity", "cursor"];
  for (const [name, args] of [
    ["connect six hosts, one with a 5 MB config", ["connect", ...all, "--yes"]],
    ["import 200 skills", ["import", "claude-code"]],
    ["disconnect them all", ["disconnect"]],
  ] as const) {
    const start = performance.now();
    await crowded.ok([...args]);
    bench.report({ name, value: performance.now() - start, unit: "ms", baseline });
  }
};
