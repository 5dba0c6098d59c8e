import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import {
  filesOn,
  get,
  has,
  init,
  manual,
  memoryOn,
  pair,
  plainClone,
  published,
  put,
  status,
  syncAll,
} from "./support.ts";

/** A machine left to name itself. All of them have this computer's hostname. */
function unnamed() {
  const made = manual("unused");
  delete made.env.ROOST_HOST;
  return made;
}
const nameOf = (on) => JSON.parse(on.read(".roost/identity.json")).machine;

test("a new nest reaches an empty remote with no git identity, and init again keeps an edit", async () => {
  const laptop = manual("laptop");
  const remote = laptop.remote();
  await init(laptop, remote);
  expect(filesOn(laptop, remote)).toEqual(expect.arrayContaining(["queen/agent-rules.md", "roost.json"]));
  put(laptop, "queen/agent-rules.md", "- Be brief.\n");
  await init(laptop, remote);
  await init(laptop);
  expect(get(laptop, "queen/agent-rules.md")).toBe("- Be brief.\n");
  expect(published(laptop, remote)).toContain("- Be brief.");
  expect(laptop.git(laptop.nest, "status", "-sb")).toBe("## main...origin/main");
});

test("an empty remote whose branch is master can be cloned afterwards", async () => {
  const laptop = manual("laptop");
  laptop.git(laptop.home, "init", "--bare", "-b", "master", "old style.git");
  await init(laptop, "old style.git");
  expect(existsSync(join(plainClone(laptop, "old style.git").folder, "roost.json"))).toBe(true);
});

test("a note needs no init, and a remote can be added later", async () => {
  const laptop = manual("laptop");
  await laptop.ok(["remember", "before any remote"]);
  expect(await laptop.ok(["sync"])).toContain("no remote");
  expect(laptop.git(laptop.nest, "status", "-s")).toBe("");
  const remote = laptop.remote();
  await init(laptop, remote);
  expect(published(laptop, remote)).toContain("before any remote");
});

test("a local nest joins a remote that has content, and both keep what they had", async () => {
  const { laptop, remote } = await pair();
  put(laptop, "queen/strategy.md", "# Strategy\n\n- Ship in May.\n");
  put(laptop, "mcp_config.json", { mcpServers: { one: { command: "one" } } });
  await syncAll(laptop);
  const server = manual("server");
  await server.ok(["remember", "made alone"]);
  put(server, "queen/agent-rules.md", `${get(server, "queen/agent-rules.md")}- A local rule.\n`);
  put(server, "mcp_config.json", { mcpServers: { two: { command: "two" } } });
  await init(server, remote);
  await syncAll(laptop);
  expect(get(server, "queen/strategy.md")).toContain("Ship in May");
  expect(get(laptop, "queen/agent-rules.md")).toContain("A local rule");
  expect(memoryOn(laptop)).toContain("made alone");
  expect(Object.keys(JSON.parse(get(laptop, "mcp_config.json")).mcpServers)).toEqual(["one", "two"]);
  expect(await status(server)).not.toContain("conflict");
});

test("a repository with only a README gets the template, and keeps its README", async () => {
  const laptop = manual("laptop");
  const remote = laptop.remote();
  plainClone(laptop, remote).push({ "README.md": "mine\n" });
  await init(laptop, remote);
  expect(get(laptop, "README.md")).toBe("mine\n");
  expect(filesOn(laptop, remote)).toContain("queen/agent-rules.md");
});

test("a repository of code gets no memory unless the person agrees, and then gets the whole template", async () => {
  const laptop = manual("laptop");
  const remote = laptop.remote();
  plainClone(laptop, remote).push({ "shared/util.c": "int x;\n" });
  await laptop.ok(["remember", "for my eyes"]);
  expect((await laptop.roost(["init", remote, "--no-connect"])).stderr).toContain("is not a nest");
  await laptop.ok(["sync"]);
  expect(filesOn(laptop, remote)).toEqual(["shared/util.c"]);
  await init(laptop, remote, "--yes");
  expect(filesOn(laptop, remote)).toEqual(expect.arrayContaining(["roost.json", "agents/laptop/cli/memory.md"]));
});

test("a nest with a remote is not merged into another nest unless the person agrees", async () => {
  const [work, home] = [manual("work"), manual("home")];
  const remote = home.remote();
  await init(home, remote);
  await work.ok(["remember", "the client's plans"]);
  await init(work, work.remote());
  expect((await work.roost(["init", remote, "--no-connect"])).stderr).toContain("holds another nest");
  await work.ok(["sync"]);
  expect(filesOn(home, remote)).not.toContain("agents/work/cli/memory.md");
  await init(work, remote, "--yes");
  expect(filesOn(home, remote)).toContain("agents/work/cli/memory.md");
});

test("a nestwork repository opens unchanged, under the names that its scripts use here", async () => {
  const laptop = unnamed();
  laptop.write(".nestwork_host", "studio\r\n");
  laptop.write(".nestwork_id_claude", "claude-a7k2\n");
  laptop.git(laptop.root, "init", "--bare", "-b", "master", "nestwork.git");
  const remote = join(laptop.root, "nestwork.git");
  const memory = "# MEMORY -- studio/claude-a7k2\r\n\r\n- An old note.\r\n";
  plainClone(laptop, remote).push({
    "AGENTS.md": "<!-- protocol-version: 3.2 -->\n",
    "agents/studio/claude-a7k2/memory.md": memory,
  });
  const before = laptop.git(remote, "for-each-ref");
  await init(laptop, remote);
  expect(laptop.git(remote, "for-each-ref")).toBe(before);
  expect(get(laptop, "agents/studio/claude-a7k2/memory.md")).toBe(memory);
  expect(JSON.parse(laptop.read(".roost/identity.json"))).toEqual({
    machine: "studio",
    agents: { "claude-code": "claude-a7k2" },
  });
  expect(laptop.git(laptop.nest, "status", "-sb")).toBe("## master...origin/master");
});

test("machines with one hostname get different names, once, and earlier notes follow the name", async () => {
  const [first, second, third] = [unnamed(), unnamed(), unnamed()];
  const remote = first.remote();
  await init(first, remote);
  await init(second, remote);
  await third.ok(["remember", "from the third"]);
  await init(third, remote);
  await init(first, remote);
  const name = nameOf(first);
  expect([nameOf(second), nameOf(third)]).toEqual([`${name}-2`, `${name}-3`]);
  expect(get(first, `agents/${name}-3/cli/memory.md`)).toContain("from the third");
});

test("a remote that anyone can read is refused before anything is made, even with a password in its URL", async () => {
  const laptop = manual("laptop");
  const remote = laptop.remote();
  laptop.git(remote, "update-server-info");
  const server = createServer(({ url = "" }, response) => {
    const file = join(remote, url.replace(/\?.*/, ""));
    response.writeHead(existsSync(file) ? 200 : 404).end(existsSync(file) ? readFileSync(file) : "");
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const { code, stderr } = await laptop.roost(["init", `http://me:hunter22@127.0.0.1:${server.address().port}/`]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/Anyone can read.*--public/s);
  expect(stderr).not.toContain("hunter22");
  expect(existsSync(laptop.nest)).toBe(false);
});

test("a URL that leads nowhere changes nothing", async () => {
  const { laptop, remote } = await pair();
  const { code, stderr } = await laptop.roost(["init", join(laptop.root, "typo.git")]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("Create that repository")]);
  expect(laptop.git(laptop.nest, "remote", "get-url", "origin")).toBe(remote);
});

test("init can be run again while the remote is out of reach", async () => {
  const laptop = manual("laptop");
  const remote = laptop.remote();
  await init(laptop, remote);
  rmSync(remote, { recursive: true });
  expect(await init(laptop)).toContain("Kept the nest");
});

test("a nest of a newer format is fetched and never written", async () => {
  const { laptop, desktop, remote } = await pair();
  const other = plainClone(desktop, remote);
  other.push({ "roost.json": '{"format": 2}' });
  await laptop.ok(["remember", "too late"]);
  expect((await laptop.roost(["sync"])).stderr).toContain("Update Roost");
  expect((await laptop.roost(["remember", "later still"])).stderr).toContain("format 2");
  other.push({ "shared/new.md": "- new\n" });
  await laptop.roost(["sync"]);
  expect(has(laptop, "shared/new.md")).toBe(true);
  expect(published(laptop, remote)).not.toContain("too late");
});

test("with its .git gone, init joins again and keeps what was never pushed", async () => {
  const { laptop, remote } = await pair();
  await laptop.ok(["remember", "pushed"]);
  await syncAll(laptop);
  await laptop.ok(["remember", "never sent"]);
  rmSync(join(laptop.nest, ".git"), { recursive: true, force: true });
  await init(laptop, remote);
  expect(published(laptop, remote).match(/pushed <|never sent/g)).toEqual(["pushed <", "never sent"]);
});
