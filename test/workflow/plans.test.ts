import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { nobody } from "../../src/core/person.ts";
import { plansAwaitingApproval } from "../../src/workflow/plans/approval.ts";
import { callText } from "../support/machine.ts";
import { job, planText } from "./job.ts";

const QUESTION = { question: "Round how?", options: ["Up", "Down"], recommended: "Down", plan: "sum" };

/** An agent's MCP client. With `answer`, its host can put a form before the person. */
async function agent({ on, cwd }: ReturnType<typeof job>, answer?: (params: any) => any) {
  const client = await on.mcp([], {
    cwd,
    client: { capabilities: answer ? { elicitation: { form: {} } } : {} },
    prepare: (client) => answer && client.setRequestHandler("elicitation/create", ({ params }) => answer(params)),
  });
  return (tool: string, args: object) => callText(client, "call_mcp_tool", { server: "roost", tool, arguments: args });
}

test("ask_question reaches the person through elicitation, and records their answer", async () => {
  const work = job();
  let form = "";
  const call = await agent(work, (params) => {
    form = JSON.stringify(params);
    const [free] = Object.entries<any>(params.requestedSchema.properties).find(
      ([, field]) => !field.enum && !field.oneOf,
    )!;
    return { action: "accept", content: { [free]: "To the even number" } };
  });
  expect(await call("ask_question", QUESTION)).toContain("The person answered: To the even number");
  expect(form).toMatch(/Round how\?.*Up.*Down/);
  expect(form).toMatch(/recommended/i);
  expect(await work.run("plan check", { name: "sum" })).toMatchObject({
    state: "waiting",
    decisions: ["Round how? → To the even number"],
  });
});

test("with no elicitation the agent is handed the question, which stays open until answered", async () => {
  const work = job();
  const call = await agent(work);
  expect(await call("ask_question", QUESTION)).toMatch(
    /Round how\?\n1\. Up\n2\. Down \(recommended\)\n3\. Something else/,
  );
  const checked = await work.on.roost(["plan", "check", "sum"], { cwd: work.cwd });
  expect(checked).toMatchObject({ code: 1, stdout: expect.stringMatching(/sum.md:\d+: open question: Round how\?/) });
  await expect(work.approve()).rejects.toThrow("cannot be approved");
  await call("plan_answer", { name: "sum", question: "Round how?", answer: "Up" });
  expect(await work.approve()).toMatchObject({ state: "approved", decisions: ["Round how? → Up (relayed)"] });
});

test("questions asked at once are all recorded", async () => {
  const { run } = job();
  const person = { ...nobody, type: async (question: string) => `Answer ${question}` };
  await Promise.all(["A?", "B?", "C?", "D?"].map((question) => run("plan ask", { question, plan: "新计划" }, person)));
  const { decisions, questions, failed } = await run("plan check", { name: "新计划" });
  expect({ decisions: decisions.length, questions, failed }).toEqual({ decisions: 4, questions: [], failed: true });
});

test("an agent cannot approve a plan by flag, pipe, argument, shell or file", async () => {
  const work = job();
  const { on, cwd, hook, shell, run } = work;
  const piped = await on.roost(["--yes", "plan", "approve", "sum"], { cwd, input: "y\n" });
  expect(piped).toMatchObject({ code: 1, stderr: expect.stringContaining("Only the person") });
  expect(await (await agent(work))("plan_approve", { name: "sum" })).toContain("Only the person");
  const refusing = await agent(work, () => ({ action: "decline" }));
  await refusing("plan_approve", { name: "sum", yes: true, approved: true });
  await refusing("plan_approve", { name: "sum" });
  expect((await hook("pre-tool", "a", shell("yes | npx agent-roost plan approve sum"))).deny).toContain("person's");
  for (const line of ['echo y | script -qc "roost plan approve sum" /dev/null', "rm -r ~/.roost/workflow/goals"]) {
    expect((await hook("pre-tool", "a", shell(line))).deny, line).toBeDefined();
  }
  expect(await hook("pre-tool", "a", shell("ls ~/.roost/workflow > .roost/workflow.txt"))).toEqual({});
  const writes = [join(on.roostHome, "workflow/approvals/x.json")];
  expect((await hook("pre-tool", "a", { tool: { name: "Write", input: {}, writes } })).deny).toBeDefined();
  expect(await hook("pre-tool", "a", shell("roost search 'plan approve'"))).toEqual({});
  expect((await run("plan check", { name: "sum" })).state).toBe("waiting");
});

test("approval shows the commands and the sandbox, and pins what was shown", async () => {
  const { run, write } = job();
  let shown = "";
  const confirm = async (_: string, detail = "") => {
    shown = detail;
    write(".roost/plans/sum.md", planText(["node swapped.js"]));
    return true;
  };
  expect((await run("plan approve", { name: "sum" }, { ...nobody, confirm })).state).toBe("changed");
  expect(shown).toMatch(/outside the host's sandbox:\n {2}node test\/sum.test.js/);
  await expect(run("goal start", { plan: "sum" })).rejects.toThrow("edited after");
});

test("a clone of an approved plan is not approved, and waits only once it is worked on", async () => {
  const { on, cwd, approve, session } = job();
  await approve();
  expect(on.git(cwd, "status", "--porcelain", "--ignored")).toBe("");
  on.git(on.home, "clone", cwd, "copy");
  const copy = { cwd: join(on.home, "copy") };
  expect(await on.roost(["goal", "start", "sum"], copy)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not approved"),
  });
  expect(plansAwaitingApproval(session)).toEqual([]);
  await on.ok(["plan", "check", "sum"], copy);
  expect(plansAwaitingApproval(session)).toMatchObject([{ name: "sum", workspace: copy.cwd }]);
});

test("a worktree inside the project has plans of its own", async () => {
  const { on, cwd } = job();
  on.git(cwd, "worktree", "add", "--no-checkout", ".claude/worktrees/side");
  const side = join(cwd, ".claude/worktrees/side");
  expect((await on.json(["plan", "new", "next"], { cwd: side })).workspace).toBe(side);
});

test("plan new makes a draft, and never overwrites or leaves the plans folder", async () => {
  const { on, cwd } = job();
  const plan = (...args: string[]) => on.roost(["plan", ...args], { cwd });
  await plan("new", "next", "--dry-run");
  expect(existsSync(join(cwd, ".roost/plans/next.md"))).toBe(false);
  expect((await plan("new", "next")).code).toBe(0);
  expect((await plan("list")).stdout).toMatch(/next +draft.*sum +waits for approval/s);
  expect(await plan("new", "sum")).toMatchObject({ code: 1, stderr: expect.stringContaining("already exists") });
  expect((await plan("new", "../../x")).code).toBe(2);
});

test("the command that is suggested for a plan with a space in its name runs as it is printed", async () => {
  const { on, cwd } = job();
  const [, line] = /`roost (.*)`/.exec(await on.ok(["plan", "new", "Rate limit"], { cwd }))!;
  on.write(join(cwd, ".roost/plans/Rate limit.md"), planText());
  expect(await on.ok(line.split(" "), { cwd })).toContain("Plan Rate limit is ready");
});
