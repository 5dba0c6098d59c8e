import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { machine } from "../support/fixtures.ts";
import { callText } from "../support/machine.ts";

/** Two machines on one remote, each with its own checkout of one project. */
async function fleet() {
  const [laptop, desktop] = [machine("laptop"), machine("desktop")];
  const remote = laptop.remote();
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
    a: await join(laptop, "git@github.com:acme/shop.git"),
    b: await join(desktop, "https://github.com/acme/shop"),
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
