import { statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readActivity } from "../../src/gateway/activity.ts";
import { sessionOn } from "../support/fixtures.ts";
import { isRunning, treeOf } from "../support/processes.ts";
import { call, FIXTURE, gateway, whoami } from "./support.ts";

test("a server keeps its state; after a crash the next call restarts it and says so, and nothing is sent twice", async () => {
  const pc = gateway();
  pc.configure({ s: pc.fixture("s") });
  const client = await pc.mcp();
  expect(await Promise.all([1, 2, 3].map(() => call(client, "s", "count")))).toEqual(["1", "2", "3"]);
  expect(await call(client, "s", "crash")).toMatch(/crashed \(exit 3\).*out of cheese.*not repeated/s);
  expect(await call(client, "s", "count")).toMatch(/^1\n.*restarted because it crashed.*state .* lost/);
  expect(await call(client, "s", "count")).toBe("2");
  expect(pc.calls("s").filter((name) => name === "crash")).toHaveLength(1);

  const activity = () => readActivity(sessionOn(pc)).get("s");
  await expect.poll(activity).toMatchObject({ calls: 6, failures: 1, runningIn: [(client.transport as any).pid] });
  await client.close();
  expect(activity()!.runningIn).toEqual([]);
});

test("idleTimeout stops a server, but never during a call", async () => {
  const pc = gateway();
  pc.configure({ s: { ...pc.fixture("s"), idleTimeout: 0.05 } });
  const client = await pc.mcp();
  const held = call(client, "s", "hold", { until: join(pc.home, "go") });
  const { pid } = await whoami(client, "s");
  await pc.ok(["server", "logs", "s"]);
  pc.write("go", "");
  expect(await held).toBe("released by s");
  await expect.poll(() => isRunning(pid)).toBe(false);
  expect(await call(client, "s", "count")).toContain("idle");
});

test("a flood of output fills neither the log nor the disk", async () => {
  const pc = gateway();
  pc.configure({ s: pc.fixture("s") });
  expect(await pc.ok(["call", "s", "flood", '{"megabytes": 30}'])).toBe("done\n");
  const log = join(pc.roostHome, "logs/mcp/s.log");
  expect(statSync(log).size + statSync(`${log}.1`).size).toBeLessThan(8 * 2 ** 20);
  expect(await pc.ok(["server", "logs", "s", "--lines", "3"])).toContain("exit code 0");
});

describe.skipIf(process.platform === "win32")("no process is left", () => {
  async function withGrandchild() {
    const pc = gateway();
    const script = 'sleep 999 & exec "$0" "$1" --stubborn';
    pc.configure({ s: { command: "sh", args: ["-c", script, process.execPath, FIXTURE] } });
    const client = await pc.mcp();
    const { pid } = await whoami(client, "s");
    const [roost, ...below] = treeOf((client.transport as any).pid).map(({ pid }) => pid);
    const server = treeOf(pid).map((row) => row.pid);
    expect(server).toHaveLength(2);
    return { pc, client, roost: roost!, server, left: () => below.filter(isRunning) };
  }

  test("when its entry is removed", async () => {
    const { pc, server } = await withGrandchild();
    pc.configure({});
    await expect.poll(() => server.filter(isRunning)).toEqual([]);
  });

  test("when the host closes stdin", async () => {
    const { client, left } = await withGrandchild();
    await client.close();
    await expect.poll(left).toEqual([]);
  });

  test.each(["SIGTERM", "SIGKILL"])("when Roost gets %s", async (signal) => {
    const { roost, left } = await withGrandchild();
    process.kill(roost, signal);
    await expect.poll(left).toEqual([]);
  });

  test("when the host sends SIGTERM to all that is below Roost, and then kills it", async () => {
    const { roost, left } = await withGrandchild();
    for (const pid of left()) process.kill(pid, "SIGTERM");
    process.kill(roost, "SIGKILL");
    await expect.poll(left).toEqual([]);
  });
});

test("a subscription to a resource is renewed when its server starts again", async () => {
  const pc = gateway();
  pc.configure({ s: pc.fixture("s", ...pc.serving("s", { resources: [{ name: "a", uri: "fx://a" }] })) });
  const client = await pc.mcp();
  let updates = 0;
  client.setNotificationHandler("notifications/resources/updated", () => void updates++);
  await client.subscribeResource({ uri: "fx://a" });
  await expect.poll(() => updates).toBe(1);
  await call(client, "s", "crash");
  await call(client, "s", "count");
  await expect.poll(() => updates).toBe(2);
});
