import type { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { callText } from "../../test/support/machine.ts";
import { treeOf } from "../../test/support/processes.ts";
import { tool } from "../../test/support/tools.ts";
import type { Suite } from "../harness.ts";

/** Each round is a note, ten searches and a hundred calls. A busy agent makes some thousands of calls a day. */
const ROUNDS = 600;

/** Several days' work in one session, with no pauses, and with sync running behind it. */
export const suite: Suite = async (bench) => {
  const on = bench.machine();
  await on.ok(["init", on.remote(), "--no-connect"]);
  await on.ok(["server", "add", "everything", "--", tool("mcp-server-everything")]);
  const agent = await on.mcp([], { cwd: on.project("shop") });
  const pid = (agent.transport as StdioClientTransport).pid as number;
  const megabytes: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    await callText(agent, "remember", { text: `Decision ${round}: batch ${round * 7} ships after the audit.` });
    for (let at = 0; at < 10; at++) await callText(agent, "search", { query: `echo batch ${round * 10 + at}` });
    for (let at = 0; at < 100; at++) {
      const message = `round ${round}, call ${at}`;
      const reply = await callText(agent, "call_mcp_tool", {
        server: "everything",
        tool: "echo",
        arguments: { message },
      });
      if (!reply.includes(message)) throw new Error(`The echo failed: ${reply}`);
    }
    if (round % 5 === 0) megabytes.push((treeOf(pid)[0]?.kilobytes ?? Number.NaN) / 1024);
  }
  // Between collections the size swings by a third, so only the peaks compare.
  const [first = 0, second = 0] = [megabytes.splice(0, megabytes.length / 2), megabytes].map((half) =>
    Math.max(...half),
  );
  bench.report({
    name: `peak memory in the second half of ${100 * ROUNDS} calls`,
    value: second,
    unit: "MB",
    baseline: { name: "first half", value: first },
  });
};
