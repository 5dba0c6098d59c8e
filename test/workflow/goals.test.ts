import { spawn } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { runningFolder } from "../../src/workflow/state.ts";
import { ROOST } from "../support/machine.ts";
import { isRunning } from "../support/processes.ts";
import { job, planText, RIGHT, WRONG } from "./job.ts";

function skipAhead(minutes: number) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + minutes * 60_000 });
  onTestFinished(() => void vi.useRealTimers());
}

test("a goal goes from failure through the verifier's finding and the reviewer to its report", async () => {
  const { start, hook, write, run, session } = job();
  await start();
  expect((await hook("stop", "a")).sendBack).toContain("2 + 3 is not 5");
  await expect(run("goal verdict", { result: "pass", text: "fine" })).rejects.toThrow("not passed yet");

  write("src/sum.js", RIGHT);
  expect((await hook("stop", "a")).sendBack).toContain("verifier skill");
  await run("goal verdict", { result: "fail", text: "sum('1', 2) is '12'" });
  expect((await hook("stop", "a")).sendBack).toContain("The verifier found: sum('1', 2) is '12'");

  write("src/sum.js", "exports.sum = (a, b) => Number(a) + Number(b);\n");
  expect((await hook("stop", "a")).sendBack).toMatch(/verifier skill.*last finding/s);
  await run("goal verdict", { result: "pass", text: "Tried strings" });
  expect((await hook("stop", "a")).sendBack).toContain("reviewer skill");
  await run("goal verdict", { result: "pass", text: "Accept" });
  expect(await hook("stop", "a")).toEqual({ notice: expect.stringContaining("Goal sum passed") });
  expect(await hook("stop", "a")).toEqual({});
  expect(readdirSync(runningFolder(session))).toEqual([]);

  const report = await run("goal report");
  expect(report).toMatchObject({ state: "passed", flags: [], checks: [{ result: "passed" }] });
  expect(report.changes).toEqual([{ path: "src/sum.js", kind: "changed", added: 1, removed: 1 }]);
  expect(report.rounds).toHaveLength(6);
  expect(report.text).toMatch(/src\/sum.js.*node test\/sum.test.js.*reviewer, pass: Accept.*1 of 1 check failed/s);
});

test("judges who give no verdict are reminded, and then named in the report", async () => {
  const { start, hook, write, run } = job();
  await start();
  write("src/sum.js", RIGHT);
  const told = [];
  for (let stop = 0; stop < 5; stop++) told.push((await hook("stop", "a")).sendBack?.match(/the (\w+) skill/)?.[1]);
  expect(told).toEqual(["verifier", "verifier", "reviewer", "reviewer", undefined]);
  expect((await run("goal report")).flags.map((flag: any) => flag.kind)).toEqual(["verdict", "verdict"]);
});

test("work that breaks during review goes back to the builder", async () => {
  const { start, hook, write, run } = job();
  await start();
  write("src/sum.js", RIGHT);
  await hook("stop", "a");
  await run("goal verdict", { result: "pass", text: "ok" });
  await hook("stop", "a");
  await run("goal verdict", { result: "pass", text: "ok" });
  write("src/sum.js", WRONG);
  expect((await hook("stop", "a")).sendBack).toContain("2 + 3 is not 5");
});

test("a goal needs an approval of the plan as it now stands", async () => {
  const { run, approve, write } = job();
  await expect(run("goal start", { plan: "sum" })).rejects.toThrow("is not approved");
  await approve();
  write(".roost/plans/sum.md", planText(["node -e 0"]));
  await expect(run("goal start", { plan: "sum" })).rejects.toThrow("edited after its approval");
  write(".roost/plans/sum.md", `\ufeff${planText().replaceAll("\n", "\r\n")}`);
  expect(await run("goal start", { plan: ".roost/plans/sum.md" })).toMatchObject({ state: "running", held: false });
});

test("editing or deleting the plan is reported, and releases nothing", async () => {
  const { start, hook, write, run, cwd } = job();
  await start();
  write(".roost/plans/sum.md", planText(["node -e 0"]));
  expect((await hook("stop", "a")).sendBack).toMatch(/2 \+ 3 is not 5.*plan was edited/s);
  expect((await run("goal start", { plan: "sum" })).commands).toEqual(["node test/sum.test.js"]);
  rmSync(join(cwd, ".roost"), { recursive: true });
  expect((await hook("stop", "a")).sendBack).toMatch(/2 \+ 3 is not 5.*plan was edited/s);
});

test("another session in the same project is not held, whatever it says about goals", async () => {
  const { start, hook, shell, run } = job();
  await start("a");
  await hook("session-start", "b", { source: "startup" });
  for (const line of ["echo roost goal start sum", "roost goal start other", "roost goal start sum --dry-run"]) {
    await hook("post-tool", "b", shell(line));
  }
  expect(await hook("stop", "b")).toEqual({ notice: expect.stringContaining("does not hold this session") });
  expect(await hook("stop", "b")).toEqual({});
  await hook("session-end", "b");
  expect(await run("goal report")).toMatchObject({ state: "running", held: true, rounds: [] });
  expect((await hook("stop", "a")).sendBack).toContain("is not done");
});

test("a goal started through the MCP tool holds that session", async () => {
  const { approve, run, hook } = job();
  await approve();
  await run("goal start", { plan: "sum" });
  const input = { server: "roost", tool: "goal_start", arguments: { plan: "sum" } };
  const mcp = { server: "roost", tool: "call_mcp_tool" };
  await hook("post-tool", "a", { tool: { name: "mcp__roost__call_mcp_tool", input, mcp, writes: [] } });
  expect((await hook("stop", "a")).sendBack).toContain("is not done");
});

test.each([
  ["clear", true],
  ["compact", false],
  ["resume", false],
] as const)("when %s changes the session's id, the goal says that it stopped, and can go on", async (source, ends) => {
  const { start, hook, run, shell } = job();
  await start("a");
  await hook("stop", "a");
  if (ends) await hook("session-end", "a");
  expect((await hook("session-start", "a2", { source })).context).toMatch(/has stopped.*roost goal start sum/);
  expect(await run("goal report")).toMatchObject({ state: "interrupted", held: false });

  expect(await run("goal start", { plan: "sum" })).toMatchObject({ resumed: true });
  await hook("post-tool", "a2", shell("cd src && npx agent-roost goal start sum"));
  expect((await hook("stop", "a2")).sendBack).toContain("2 of 20 rounds");
  expect((await hook("stop", "a")).sendBack).toBeUndefined();
});

test("the holder is still held after another session compacts, or after it is itself resumed", async () => {
  const { start, hook, run } = job();
  await start("a");
  await hook("session-start", "b", { source: "compact" });
  expect((await hook("stop", "a")).sendBack).toContain("is not done");
  await hook("session-end", "a");
  expect((await hook("session-start", "a", { source: "resume" })).context).toContain("holds this session");
  expect(await run("goal report")).toMatchObject({ state: "running", held: true });
});

test("a goal whose session falls silent stops looking active, until that session acts again", async () => {
  const { start, hook, run, shell } = job();
  await start("a");
  skipAhead(25);
  await hook("post-tool", "a2", shell("ls"));
  expect(await run("goal report")).toMatchObject({ state: "interrupted", reason: expect.stringContaining("silent") });
  await hook("post-tool", "a", shell("ls"));
  expect(await run("goal report")).toMatchObject({ state: "running", held: true });
});

test("a session whose id changes without a word puts the goal in doubt at its first stop", async () => {
  const { start, hook, run, shell } = job();
  await start("a");
  skipAhead(1);
  await hook("session-start", "b", { source: "startup" });
  expect((await run("goal report")).summary).toContain("and holds a session");
  await hook("stop", "a2");
  expect((await run("goal report")).summary).toMatch(/may have stopped.*roost goal start sum/);
  skipAhead(2);
  expect(await run("goal report")).toMatchObject({ state: "interrupted", held: false });
  await hook("post-tool", "a", shell("ls"));
  expect((await run("goal report")).summary).toContain("and holds a session");
});

test("a dry run of a check or a verdict runs and records nothing", async () => {
  const { start, run } = job({ commands: ["echo ran > ran.txt"] });
  await start("a");
  expect(await run("goal check", { dryRun: true })).toMatchObject({
    failed: false,
    next: expect.stringContaining("echo ran"),
  });
  expect((await run("goal verdict", { result: "fail", text: "x", dryRun: true })).text).toContain("Would record");
  expect(await run("goal report")).toMatchObject({ rounds: [], verdicts: [], changes: [] });
});

test.each([
  ["ended", "abandoned"],
  ["vanished", "failed"],
])("a goal whose session %s is %s when its time is up", async (how, state) => {
  const { start, run, hook, session } = job();
  await start("a", { minutes: 30 });
  if (how === "ended") await hook("session-end", "a");
  skipAhead(2000);
  expect(await run("goal report")).toMatchObject({ state, reason: expect.stringContaining("30 minutes") });
  expect(await hook("session-start", "b", { source: "startup" })).toEqual({});
  expect(readdirSync(runningFolder(session))).toEqual([]);
  expect((await hook("stop", "a")).sendBack).toBeUndefined();
});

const HANG = 'process.on("SIGTERM", () => process.exit(0)); setInterval(() => {}, 1000);';

test("a check that times out has not passed, even if it then exits 0", async () => {
  const { start, hook, write, run } = job({ commands: ["node hang.js"] });
  write("hang.js", HANG);
  await start("a", { timeout: 0.5 });
  expect((await hook("stop", "a")).sendBack).toContain("`node hang.js` timed out");
  expect((await run("goal report")).checks[0].result).toBe("timed out");
});

test.skipIf(process.platform === "win32")(
  "a hook that is killed leaves no check running, and the goal goes on",
  async () => {
    const { start, write, on, cwd } = job({ commands: ["node hang.js"] });
    write("hang.js", `require("node:fs").writeFileSync("pid", String(process.pid)); ${HANG}`);
    await start("a");
    const stop = [ROOST, "hook", "claude-code", "stop"];
    const input = JSON.stringify({ session_id: "a", cwd });
    const hook = spawn(process.execPath, stop, { env: on.env });
    hook.stdin.end(input);
    await expect.poll(() => on.read("shop/pid")).toMatch(/\d/);
    hook.kill("SIGKILL");
    await expect.poll(() => isRunning(Number(on.read("shop/pid")))).toBe(false);
    write("hang.js", "process.exit(4);");
    const { stdout } = await on.run(process.execPath, stop, { input });
    expect(JSON.parse(stdout)).toMatchObject({ decision: "block", reason: expect.stringContaining("exit code 4") });
  },
);

test("a flood of output is cut to its start and end", async () => {
  const { start, hook, write } = job({ commands: ["node flood.js"] });
  write("flood.js", 'console.log("FIRST", "x".repeat(2e7), "\\x1b[31mLAST"); process.exitCode = 3;');
  await start();
  const { sendBack } = await hook("stop", "a", { contextLimit: 3000 });
  expect(sendBack).toMatch(/exit code 3.*FIRST.*x LAST.*Find the cause/s);
  expect(sendBack!.length).toBeLessThanOrEqual(3000);
});

test("the limit of rounds fails the goal, and the agent is told to say so", async () => {
  const { start, hook, write, run } = job();
  await start("a", { rounds: 2 });
  for (let look = 0; look < 4; look++)
    expect(await run("goal check")).toMatchObject({ state: "running", failed: true });
  await hook("stop", "a");
  write("src/sum.js", `// again\n${WRONG}`);
  expect(await hook("stop", "a")).toEqual({
    sendBack: expect.stringMatching(/failed: it reached its limit of 2 rounds.*Tell the person/s),
    notice: expect.stringContaining("Goal sum failed"),
  });
  expect(await hook("stop", "a")).toEqual({});
  expect(await run("goal check")).toMatchObject({ state: "failed", failed: true });
});

test("the limit of time fails the goal", async () => {
  const { start, hook } = job();
  await start("a", { minutes: 5 });
  skipAhead(6);
  expect((await hook("stop", "a")).notice).toContain("failed: it reached its limit of 5 minutes");
});

test("rounds in which only the checks write files are no progress", async () => {
  const { start, hook, write, run } = job({ commands: ["node noisy.js"] });
  write("noisy.js", 'require("node:fs").appendFileSync("log.txt", "ran\\n"); process.exit(1);');
  await start();
  for (let stop = 0; stop < 3; stop++) expect((await hook("stop", "a")).notice).toBeUndefined();
  await hook("stop", "a");
  expect(await run("goal report")).toMatchObject({ state: "failed", reason: "it made no progress in 3 rounds" });
});

test("goal stop abandons it, and starting again does not hide an altered test", async () => {
  const { start, hook, write, run } = job();
  await start();
  write("test/sum.test.js", "");
  expect((await run("goal stop", { reason: "stuck" })).text).toBe("Goal sum was abandoned: it was stopped (stuck).");
  expect(await hook("stop", "a")).toEqual({});
  await start();
  expect((await hook("stop", "a")).sendBack).toContain("Test altered: test/sum.test.js");
});

test.each([true, false])("stray changes and touched tests are flagged (git: %s)", async (git) => {
  const { start, write, run, on, cwd } = job({ git, commands: ["node check.js"] });
  write("notes.txt", "the person's own, from before\n");
  write("test/old.test.js", "0\n");
  write("check.js", "process.exit(1)\n");
  write(".gitignore", "dist/\n");
  await start();
  write("src/新 file.js", "0\n");
  write("dist/out.js", "0\n");
  write("check.js", "");
  write("test/sum.test.js", "");
  rmSync(join(cwd, "test/old.test.js"));
  if (git) on.git(cwd, "commit", "-am", "Hide it");
  const status = git && on.git(cwd, "status", "--porcelain");

  const { flags, changes } = await run("goal report");
  expect(changes.map(({ kind, path }: any) => `${kind} ${path}`)).toEqual([
    "changed check.js",
    "added src/新 file.js",
    "deleted test/old.test.js",
    "changed test/sum.test.js",
  ]);
  expect(flags.map(({ kind, path }: any) => `${kind} ${path}`)).toEqual([
    "scope check.js",
    "check check.js",
    "scope test/old.test.js",
    "test test/old.test.js",
    "scope test/sum.test.js",
    "test test/sum.test.js",
  ]);
  expect(git && on.git(cwd, "status", "--porcelain")).toBe(status);
  expect(existsSync(join(cwd, ".git"))).toBe(git);
});

test("in a host with no stop hook, goal check carries the goal to its end", async () => {
  const { approve, write, on, cwd } = job();
  await approve();
  const roost = (...args: string[]) => on.roost(["goal", ...args], { cwd });
  expect((await roost("start", "sum")).code).toBe(0);
  expect(await roost("check")).toMatchObject({ code: 1, stdout: expect.stringContaining("1 of 20 rounds") });
  write("src/sum.js", RIGHT);
  for (const judge of ["verifier", "reviewer"]) {
    expect(await roost("check")).toMatchObject({ code: 0, stdout: expect.stringContaining(`${judge} skill`) });
    await roost("verdict", "pass", "held");
  }
  expect(await roost("check")).toMatchObject({ code: 0, stdout: expect.stringContaining("Goal sum passed") });
});

test("a host that cannot send the agent back holds nobody, and there goal check counts", async () => {
  const { approve, run, hook, shell } = job();
  await approve();
  await run("goal start", { plan: "sum" });
  await hook("post-tool", "a", { ...shell("roost goal start sum"), cannotSendBack: true });
  expect(await run("goal check")).toMatchObject({ held: false, rounds: [{ counted: true }] });
});

test("a host that sends the agent back once says so, and plays no round that the agent would not hear", async () => {
  const { approve, run, hook, shell } = job();
  const once = { sendsBackOnce: true };
  await approve();
  await run("goal start", { plan: "sum" });
  await hook("post-tool", "a", { ...shell("roost goal start sum"), ...once });
  expect((await hook("stop", "a", once)).sendBack).toContain("You will not be sent back again");
  expect((await hook("stop", "a", { ...once, cannotSendBack: true }))?.sendBack).toBeUndefined();
  expect(await run("goal check")).toMatchObject({ held: true, rounds: [{ by: "stop" }, { counted: true }] });
});

test("a damaged record is reported, and the goal can start again", async () => {
  const { start, hook, on, session, run } = job();
  await start();
  on.write(join(runningFolder(session), readdirSync(runningFolder(session))[0]!), '{"id": "cut of');
  expect(await hook("stop", "a")).toEqual({ notice: expect.stringContaining("damaged") });
  await expect(run("goal report")).rejects.toThrow("damaged");
  await start();
  expect((await hook("stop", "a")).sendBack).toContain("is not done");
});
