import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { machine } from "../support/fixtures.ts";
import { callText } from "../support/machine.ts";
import { everSent, published } from "../sync/support.ts";
import { laptop } from "./support.ts";

/** Two machines on one remote, each with its own checkout of one project. */
async function fleet() {
  const [first, second] = [machine("laptop"), machine("desktop")];
  const remote = first.remote();
  const join = async (on, origin: string) => {
    on.env.ROOST_SYNC = "manual";
    await on.ok(["init", remote, "--no-connect", "--yes"]);
    const cwd = on.project("shop", origin);
    const run = (...args: string[]) => on.ok(args, { cwd });
    const remember = async (text: string) => JSON.parse(await run("remember", text, "--wait", "--json")).ref;
    return { on, cwd, run, remember };
  };
  return {
    remote,
    a: await join(first, "git@github.com:acme/shop.git"),
    b: await join(second, "https://github.com/acme/shop"),
  };
}

test("forgetting, handoffs and the local mark hold on the other machine", async () => {
  const { remote, a, b } = await fleet();
  const ref = await a.remember("a wrong belief");
  await a.remember("an early secret plan");
  await a.run("handoff", "--goal", "first goal", "--next", "stale step");
  await b.run("handoff", "--next", "fresh step");
  await b.run("sync");
  await b.run("forget", ref);
  for (const one of [b, a, b]) await one.run("sync");
  for (const one of [a, b]) {
    const context = await one.run("context");
    expect(context).toMatch(/first goal.*fresh step/s);
    expect(context).not.toMatch(/stale step|wrong belief/);
  }

  await b.run("memory", "local");
  for (const one of [b, a]) await one.run("sync");
  await a.remember("client name");
  await a.run("sync");
  expect(await a.run("context")).toMatch(/client name.*early secret plan/s);
  expect(() => a.on.git(remote, "grep", "-E", "secret plan|first goal", "main")).toThrow(
    expect.objectContaining({ status: 1 }),
  );
  expect(a.on.git(remote, "log", "-p", "--all")).not.toContain("client name");

  renameSync(remote, `${remote}.away`);
  const { code, stderr } = await a.on.roost(["remember", "offline", "--global", "--wait"]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("is saved on this machine, but is not on the remote")]);
});

test("what a machine committed before it had a project's local mark never reaches the remote", async () => {
  const { remote, a, b } = await fleet();
  await a.run("handoff", "--goal", "ship");
  for (const one of [a, b]) await one.run("sync");
  await a.run("memory", "local");
  await a.run("sync");
  await b.run("remember", "client PLOVER");
  await b.run("remember", "likes tea", "--global");
  await b.run("handoff", "--next", "client KESTREL");
  await b.run("sync");
  expect(everSent(a.on, remote)).not.toMatch(/PLOVER|KESTREL/);
  expect(published(a.on, remote)).toContain("likes tea");
  expect(await b.run("context")).toMatch(/PLOVER.*KESTREL/s);
  expect(await b.run("status")).not.toContain("conflict");
});

test("a nest that gets its first remote sends no history of a local project", async () => {
  const { on, agent } = laptop();
  await agent("codex").remember("client PLOVER");
  await agent("codex").remember("likes tea", { global: true });
  await on.ok(["sync"]);
  await agent("codex").run("memory local");
  const remote = on.remote();
  await on.ok(["init", remote, "--no-connect"]);
  expect(everSent(on, remote)).not.toContain("PLOVER");
  expect(published(on, remote)).toContain("likes tea");
});

test.each([false, true])(
  "memory follows a folder that is renamed and then gets a remote (local: %s)",
  async (local) => {
    const { on, agent, files } = laptop();
    const [first, cwd] = [on.project("draft"), join(on.home, "store")];
    const before = agent("codex", { cwd: first });
    await before.remember("client decision", { key: "plan" });
    await before.run("handoff", { goal: "client goal" });
    if (local) await before.run("memory local");
    renameSync(first, cwd);
    const after = agent("gemini", { cwd });
    expect(await after.context()).toMatch(/client decision.*client goal/s);
    on.git(cwd, "remote", "add", "origin", "git@github.com:acme/webstore.git");
    await after.remember("client change", { key: "plan" });
    const elsewhere = agent("codex", { cwd: on.project("clone", "https://github.com/acme/webstore") });
    expect(await elsewhere.context()).toMatch(/^(?!.*client decision).*client change.*client goal/s);
    expect(JSON.stringify(files()).includes("client")).toBe(!local);
  },
);

test("notes committed under a folder's name stay here once the project has a remote and is local", async () => {
  const { remote, a } = await fleet();
  const cwd = a.on.project("draft");
  await a.on.ok(["remember", "client PLOVER"], { cwd });
  renameSync(remote, `${remote}.away`);
  await a.on.roost(["sync"]);
  renameSync(`${remote}.away`, remote);
  a.on.git(cwd, "remote", "add", "origin", "git@github.com:acme/draft.git");
  await a.on.ok(["memory", "local"], { cwd });
  await a.run("sync");
  expect(everSent(a.on, remote)).not.toContain("PLOVER");
});

test("a worktree of a local project with no remote is local too", async () => {
  const { on, agent, files } = laptop();
  const cwd = on.project("draft");
  await agent("codex", { cwd }).run("memory local");
  on.git(cwd, "commit", "--allow-empty", "-m", "first");
  on.git(cwd, "worktree", "add", "../feature");
  await agent("codex", { cwd: join(on.home, "feature") }).remember("client PLOVER");
  expect(JSON.stringify(files())).not.toContain("PLOVER");
});

test("a move to a new remote takes along the history that the old one had, and a retired machine's notes", async () => {
  const { remote, a, b } = await fleet();
  await b.remember("from a retired machine");
  await a.run("sync");
  const old = a.on.git(remote, "rev-parse", "main");
  await a.run("memory", "local");
  const next = a.on.remote("next.git");
  await a.run("init", next, "--no-connect");
  expect(a.on.git(next, "rev-list", "main")).toContain(old);
  expect(published(a.on, next)).toContain("from a retired machine");
});

test("after a purge, history no longer offers the text", async () => {
  const { remote, a, b } = await fleet();
  const clean = a.on.git(remote, "rev-parse", "main");
  await a.run("forget", await a.remember("a patient's name"));
  for (const one of [a, b]) await one.run("sync");
  expect(await b.run("memory", "history")).toContain("patient");
  a.on.git(remote, "update-ref", "refs/heads/main", clean);
  await b.run("sync");
  expect(await b.run("memory", "history")).not.toContain("patient");
});

test.each(["prompt", "Roost call"])(
  "a slow remote does not hold the start, and its note comes once, at the next %s",
  async (way) => {
    const { a, b } = await fleet();
    await a.remember("We chose flamingo.");
    // The remote answers only when the test lets it.
    const gate = join(b.on.root, "gate").replaceAll("\\", "/");
    b.on.git(
      b.on.nest,
      "config",
      "remote.origin.uploadpack",
      `until [ -e '${gate}' ]; do sleep 0.1; done; git upload-pack`,
    );
    delete b.on.env.ROOST_SYNC;
    const hook = (event: string) =>
      b.on.ok(["hook", "codex", event], { input: JSON.stringify({ session_id: "s", cwd: b.cwd }) });
    expect(await hook("session-start")).toMatch(/^(?!.*flamingo).*Roost context/s);

    const client = await b.on.mcp(["--host", "codex"], { cwd: b.cwd });
    const call = () => callText(client, "search", { query: "nothing" });
    const next = way === "prompt" ? () => hook("prompt") : call;
    b.on.write(gate, "");
    await expect.poll(next, { interval: 200 }).toContain("We chose flamingo.");
    expect((await hook("prompt")) + (await call())).not.toContain("flamingo");
  },
);
