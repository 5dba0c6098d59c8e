import { expect, test } from "vitest";
import { machine } from "./support/fixtures.ts";

test("a query needs no quotes, and a note that lacks them is refused with the cure", async () => {
  const laptop = machine();
  expect(await laptop.roost(["remember", "use", "pnpm"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Put quotes"),
  });
  await laptop.ok(["remember", "The staging port is 8443."]);
  expect(await laptop.ok(["search", "the", "staging", "port", "--limit", "1"])).toContain("8443");
});

test.each([
  [["search", "x", "--limit", "many"], /^roost: .*--limit.*must be a number/],
  [["search", "x", "--kind", "tools"], /^roost: .*--kind.*tool, skill, memory/],
  [["server", "add", "x", "npx", "-y", "x"], /Put -- before/],
  [["call", "a", "b", "c"], /^roost: 'c' will not do.*JSON object/],
  [["encrypt"], /^roost: .*--key/],
  [["serach"], /^roost: Unknown command.*Did you mean search/s],
])("wrong usage names the flag as it is typed: %j", async (args, message) => {
  expect(await machine().roost(args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

test("without a terminal, distill shows each item once", async () => {
  const laptop = machine();
  await laptop.ok(["remember", "The staging port is 8443."]);
  const { stdout, stderr } = await laptop.roost(["distill", "--no-review"]);
  expect((stderr + stdout).match(/> The staging port/g)).toHaveLength(1);
});
