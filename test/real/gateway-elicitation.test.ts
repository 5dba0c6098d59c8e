import { expect, test } from "vitest";
import { gateway } from "../gateway/support.ts";
import { installHost, type RealHost, runHost, type Step } from "../support/hosts.ts";

const through = (tool: string, args: object): Step => ({
  call: "call_mcp_tool",
  args: { server: "s", tool, arguments: args },
});

async function connected(host: RealHost) {
  const pc = gateway();
  installHost(pc, host);
  pc.configure({ s: { ...pc.fixture("s"), confirm: ["count"] } });
  await pc.ok(["connect", host, "--yes"]);
  return { pc, cwd: pc.project("shop") };
}

test.each(["claude-code", "codex", "gemini"] as const)("%s, with nobody there, makes no confirm call", async (host) => {
  const { pc, cwd } = await connected(host);
  const { requests } = await runHost(pc, host, { cwd, allowAll: true, script: [through("count", {})] });
  expect(JSON.stringify(requests.at(-1)?.body)).toContain("roost call s count");
  expect(pc.calls("s")).toEqual([]);
});

test("Claude Code takes Roost's form and a server's, and the answers come back", async () => {
  const { pc, cwd } = await connected("claude-code");
  // Its Elicitation hook stands in for the person.
  const answer = { hookEventName: "Elicitation", action: "accept", content: { confirm: true, seat: "14C" } };
  const command = `cat '${pc.write("answer.json", { hookSpecificOutput: answer })}'`;
  pc.write("shop/.claude/settings.json", { hooks: { Elicitation: [{ hooks: [{ type: "command", command }] }] } });
  const params = { message: "Seat?", requestedSchema: { type: "object", properties: { seat: { type: "string" } } } };
  const script = [through("count", {}), through("ask", { method: "elicitation/create", params })];
  const { requests } = await runHost(pc, "claude-code", { cwd, allowAll: true, script });
  expect(pc.calls("s")).toEqual(["count", "ask"]);
  expect(JSON.stringify(requests.at(-1)?.body)).toContain("14C");
});
