import { rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { quietly } from "../../src/core/errors.ts";
import { fetchWithin } from "../../src/nest/schedule.ts";
import { machine, sessionOn } from "../support/fixtures.ts";
import { callText } from "../support/machine.ts";
import { isRunning, treeOf } from "../support/processes.ts";
import { get, has, linked, memoryOn, pair, plainClone, published, put, quiet, status, syncerPid } from "./support.ts";

const posix = test.skipIf(process.platform === "win32");

/** The syncer, once it is stuck on the link. */
async function stuckSyncer({ laptop, link }) {
  await quiet(laptop);
  rmSync(join(laptop.root, "connections"));
  link.delay(600);
  await laptop.ok(["remember", "first"]);
  await expect.poll(() => laptop.read("../connections")).toMatch(/\d/);
  link.delay(0);
  return { syncer: syncerPid(laptop), connection: Number.parseInt(laptop.read("../connections"), 10) };
}

test("a note reaches the remote after its command has ended, and no process is left", async () => {
  const { laptop, link, remote } = await linked();
  link.delay(0.3);
  await laptop.ok(["remember", "sent behind"]);
  await expect.poll(() => syncerPid(laptop)).toBeDefined();
  const syncer = syncerPid(laptop);
  await expect.poll(() => published(laptop, remote)).toContain("sent behind");
  await expect.poll(() => isRunning(syncer)).toBe(false);
});

posix("a sync goes on when the host, as it leaves, ends every descendant of its server", async () => {
  const { laptop, link, remote } = await linked();
  const agent = await laptop.mcp();
  await quiet(laptop);
  link.delay(2);
  await callText(agent, "remember", { text: "sent after the host" });
  await expect.poll(() => syncerPid(laptop)).toBeDefined();
  for (const { pid } of treeOf(agent.transport.pid)) quietly(() => process.kill(pid, "SIGKILL"));
  link.delay(0);
  await expect.poll(() => published(laptop, remote)).toContain("sent after the host");
});

test("a direct edit syncs at the next command, and by itself while a session is open", async () => {
  const { laptop, remote } = await linked();
  await quiet(laptop);
  put(laptop, "workflow/review.md", "Edited with nothing running.\n");
  await laptop.ok(["context"]);
  await expect.poll(() => published(laptop, remote)).toContain("with nothing running");
  await laptop.mcp();
  await quiet(laptop);
  put(laptop, "workflow/review.md", "Edited during a session.\n");
  await expect.poll(() => published(laptop, remote)).toContain("during a session");
});

test("an open session picks up another machine's note", async () => {
  const { laptop, desktop } = await pair(machine);
  const agent = await desktop.mcp([], { env: { ROOST_FETCH_SECONDS: "1" } });
  await laptop.ok(["remember", "the walrus deploys on Fridays"]);
  await expect.poll(() => callText(agent, "search", { query: "walrus" })).toContain("on Fridays");
});

test("a session's start waits for a quick fetch, gives up on a slow one, and gets its news later", async () => {
  const { laptop, link, remote } = await linked();
  const other = plainClone(laptop, remote);
  other.push({ "shared/quick.md": "- quick\n" });
  expect(await fetchWithin(sessionOn(laptop), 60_000)).toBe(true);
  expect(has(laptop, "shared/quick.md")).toBe(true);
  await quiet(laptop);
  other.push({ "shared/slow.md": "- slow\n" });
  link.delay(2);
  expect(await fetchWithin(sessionOn(laptop), 100)).toBe(false);
  await expect.poll(() => has(laptop, "shared/slow.md")).toBe(true);
});

test("offline, notes are taken, status says why they wait, and they go when the network is back", async () => {
  const { laptop, link, remote } = await linked();
  link.down();
  await laptop.ok(["remember", "written on a train"]);
  const { code, stderr } = await laptop.roost(["sync"]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("Connection refused")]);
  expect(await status(laptop)).toMatch(/Not yet pushed: 1 commit.*Connection refused/);
  link.down(false);
  await expect.poll(() => published(laptop, remote)).toContain("on a train");
  await expect.poll(() => status(laptop)).toContain("Everything is pushed");
});

test("the person is told once when pushes have failed for a day", async () => {
  const { laptop, link } = await linked();
  await quiet(laptop);
  laptop.env.ROOST_SYNC = "manual";
  link.down();
  await laptop.ok(["remember", "stuck"]);
  await laptop.roost(["sync"]);
  const start = () => laptop.ok(["hook", "claude-code", "session-start"], { input: '{"session_id": "s"}' });
  expect(await start()).not.toContain("able to push");
  const state = JSON.parse(get(laptop, ".git/roost/state.json"));
  state.failure.since -= 25 * 3600 * 1000;
  put(laptop, ".git/roost/state.json", state);
  await laptop.roost(["sync"]);
  expect(JSON.parse(await start()).systemMessage).toMatch(/not been able to push since.*Connection refused/s);
  expect(await start()).not.toContain("able to push");
});

posix("a remote that hangs fails the sync with its cause, and leaves no process", async () => {
  const { laptop, link } = await linked();
  await quiet(laptop);
  link.delay(600);
  const { code, stderr } = await laptop.roost(["sync"], { env: { ROOST_GIT_TIMEOUT: "1" } });
  expect([code, stderr]).toEqual([1, expect.stringContaining("no answer for 1 s")]);
  await expect.poll(() => isRunning(Number(laptop.read("../connections").trim().split("\n").at(-1)))).toBe(false);
});

posix("a stopped syncer holds up no write, another takes over, and it does no harm when it wakes", async () => {
  const { laptop, link, remote } = await linked();
  const { syncer, connection } = await stuckSyncer({ laptop, link });
  process.kill(syncer, "SIGSTOP");
  onTestFinished(() => void (isRunning(syncer) && process.kill(syncer, "SIGCONT")));
  await laptop.ok(["remember", "second"]);
  await laptop.mcp();
  await expect.poll(() => published(laptop, remote)).toMatch(/first.*second/s);
  process.kill(syncer, "SIGCONT");
  await expect.poll(() => isRunning(syncer) || isRunning(connection)).toBe(false);
  expect(memoryOn(laptop).match(/first|second/g)).toEqual(["first", "second"]);
});

posix(
  "after a syncer is killed holding its own locks and git's, its git ends, and the next command's sync recovers",
  async () => {
    const { laptop, link, remote } = await linked();
    const { syncer, connection } = await stuckSyncer({ laptop, link });
    process.kill(syncer, "SIGKILL");
    await expect.poll(() => isRunning(connection)).toBe(false);
    for (const lock of ["index.lock", "HEAD.lock", "refs/heads/main.lock"]) put(laptop, `.git/${lock}`, "");
    await laptop.ok(["remember", "second"]);
    await expect.poll(() => published(laptop, remote)).toMatch(/first.*second/s);
  },
);

test("corrupt state, and locks dated years ahead by a wrong clock, stop nothing", async () => {
  const { laptop, remote } = await linked();
  await quiet(laptop);
  for (const name of ["state.json", "checkout.json", "fingerprint"]) put(laptop, `.git/roost/${name}`, '{"agreed": \0');
  put(laptop, ".git/index", "cut short");
  for (const name of ["roost/syncer", "roost/round", "roost/starting", "index.lock"]) {
    utimesSync(put(laptop, `.git/${name}`, `${process.pid} background 1`), 4e9, 4e9);
  }
  await laptop.ok(["remember", "all the same"]);
  await expect.poll(() => published(laptop, remote)).toContain("all the same");
});

test("16 sessions write to one clone while another machine's notes arrive in the same file", async () => {
  const { laptop, desktop, remote } = await pair(() => machine("twin"));
  const write = (on, name) => Promise.all(Array.from({ length: 16 }, (_, at) => on.ok(["remember", `${name}-${at}.`])));
  await Promise.all([write(laptop, "here"), write(desktop, "there")]);
  await expect.poll(() => published(laptop, remote).match(/t?here-\d+\./g)?.length).toBe(32);
  await laptop.ok(["sync"]);
  const notes = memoryOn(laptop).match(/t?here-\d+\./g);
  expect([notes.length, new Set(notes).size]).toEqual([32, 32]);
});

test("a note reaches the remote although its session ends at once", async () => {
  const { laptop, remote } = await linked();
  await quiet(laptop);
  const agent = await laptop.mcp();
  await callText(agent, "remember", { text: "last words" });
  await agent.close();
  await expect.poll(() => published(laptop, remote)).toContain("last words");
});
