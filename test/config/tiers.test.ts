import { renameSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseEntry } from "../../src/gateway/config/entry.ts";
import { loadServers } from "../../src/gateway/config/load.ts";
import { loosens } from "../../src/gateway/config/loosening.ts";
import { isAllowed, isEager, isReadOnly, needsConfirm } from "../../src/gateway/config/policy.ts";
import { resolveLaunch } from "../../src/gateway/config/resolve.ts";
import type { ServerSet } from "../../src/gateway/config/server.ts";
import { watchServers } from "../../src/gateway/config/watch.ts";
import { redactor } from "../../src/gateway/redact.ts";
import { machine, sessionOn } from "../support/fixtures.ts";

const NEST = ".roost/nest/mcp_config.json";
const MACHINE = ".roost/mcp_config.json";

function tiers(nest: object, local: object = {}, env = {}) {
  const laptop = machine();
  laptop.write(NEST, { mcpServers: nest });
  laptop.write(MACHINE, { mcpServers: local });
  const session = sessionOn(laptop, { env: { ...laptop.env, ...env } });
  return { laptop, session, ...loadServers(session) };
}

test("a later definition replaces the earlier one whole", () => {
  const { servers } = tiers({ db: { command: "a", env: { X: "1" }, deny: ["drop"] } }, { db: { command: "b" } });
  expect(servers.get("db")).toMatchObject({ tier: "machine", key: "db", policy: { deny: [[]] } });
  expect(servers.get("db")?.launch).toEqual({ type: "stdio", command: "b", args: [], env: {} });
});

test("an entry without a launch switches and restricts, but cannot widen", () => {
  const base = { command: "a", disabled: true, allow: ["get_*", "put"], deny: ["get_secret"] };
  const db = tiers({ db: base }, { db: { disabled: false, allow: ["get_*", "drop"], eager: true } }).servers.get("db")!;
  expect(["get_a", "get_secret", "put", "drop"].filter((tool) => isAllowed(db, tool))).toEqual(["get_a"]);
  expect(isEager(db, "get_secret")).toBe(false);

  const widened = tiers({ db: { command: "a" } }, { db: { readOnly: ["*"] }, typo: { disabled: true } });
  expect(widened.servers.size).toBe(0);
  expect(widened.problems.map(({ message }) => message).join()).toMatch(/restricted further.*no earlier tier/);
});

test("readOnly overrides a server's hints either way", () => {
  const db = tiers({ db: { command: "a", readOnly: ["list/*", "!query"] } }).servers.get("db")!;
  expect(isReadOnly(db, { name: "list/a/b" })).toBe(true);
  expect(isReadOnly(db, { name: "query", annotations: { readOnlyHint: true } })).toBe(false);
  expect(isReadOnly(db, { name: "other" })).toBe(false);
});

test("the hosts' own keys are understood, and Roost's own entry is skipped", () => {
  const { servers, problems } = tiers({
    agy: { serverUrl: "https://example.com/mcp", disabledTools: ["x"] },
    gemini: { httpUrl: "https://example.com/mcp", timeout: 30000, includeTools: ["y"] },
    opencode: { type: "local", command: ["node", "s.js"], environment: { PORT: 80 } },
    roost: { command: "npx", args: ["-y", "agent-roost@latest", "mcp"] },
  });
  expect(problems).toEqual([]);
  expect([...servers.keys()]).toEqual(["agy", "gemini", "opencode"]);
  expect(servers.get("agy")).toMatchObject({ launch: { type: "remote" }, policy: { deny: [["x"]] } });
  expect(servers.get("gemini")).toMatchObject({
    launch: { type: "http" },
    timeoutMs: 30000,
    policy: { allow: [["y"]] },
  });
  expect(servers.get("opencode")?.launch).toMatchObject({ command: "node", args: ["s.js"], env: { PORT: "80" } });
});

test("a file as people save it reads like a clean one", () => {
  const laptop = machine();
  laptop.write(MACHINE, '\ufeff{\r\n// 注释\r\n"McpServers": {"数据库": {"Command": "a b", "Deny": "drop",},},\r\n}');
  const { servers, problems } = loadServers(sessionOn(laptop));
  expect(problems).toEqual([]);
  expect(servers.get("数据库")).toMatchObject({ launch: { command: "a b" }, policy: { deny: [["drop"]] } });
});

test.each([
  [String.raw`{"mcpServers": {"a": {"command": "C:\new\tools.exe"}}}`, /single backslashes/],
  [String.raw`{"mcpServers": {"a": {"command": "C:\Users\a.exe"}}}`, /double each backslash/],
  ['{"mcpServers": {"a": {"command": "x", "args": "-v"}}}', /"args.*must be a list/],
  ['{"mcpServers": {"a": {"command": "x", "denny": ["drop"]}}}', /denny.*deny/],
  ['{"mcpServers": {"a": {"command": "x"}, "a": {"command": "y"}}}', /twice/],
  ['{"a": {"command": "x"}}', /not inside/],
  ["[".repeat(100_000), /nested too deeply/],
])("a faulty file names the cause (%#)", (text, cause) => {
  const laptop = machine();
  const file = laptop.write(MACHINE, text);
  const { servers, problems } = loadServers(sessionOn(laptop));
  expect(servers.size).toBe(0);
  expect(problems[0]?.file).toBe(file);
  expect(`${problems[0]?.message} ${problems[0]?.cure}`).toMatch(cause);
});

test("odd names each get a key of their own that is one safe file name", () => {
  const names = ["../x", "CON", "con", "Db", "db", "a/b", "a_b"];
  const keys = [...tiers(Object.fromEntries(names.map((name) => [name, { command: "a" }]))).servers.values()].map(
    ({ key }) => key,
  );
  expect(new Set(keys.map((key) => key.toLowerCase())).size).toBe(names.length);
  for (const key of keys) expect(basename(key)).toBe(key);
  expect(keys.map((key) => key.toLowerCase())).not.toContain("con");
});

test("a server gets its own variables and the network's, and none of the host's keys", async () => {
  const entry = { command: "a", args: ["${A}", "${B:-b}", "${env:A}", "$${A}"], env: { K: "$A", P: "pa$$word" } };
  const env = { A: "first-value", B: "", HTTPS_PROXY: "http://127.0.0.1:1", ANTHROPIC_API_KEY: "host" };
  const { session, servers } = tiers({ s: entry }, {}, env);
  const { launch, secrets } = await resolveLaunch(session, servers.get("s")!);
  expect(launch).toMatchObject({
    args: ["first-value", "b", "first-value", "${A}"],
    env: { K: "first-value", P: "pa$$word", HTTPS_PROXY: env.HTTPS_PROXY },
  });
  expect(launch).not.toHaveProperty("env.ANTHROPIC_API_KEY");
  expect(secrets).toContain("first-value");
});

test.each([undefined, "", "${K}"])("a variable that is %j counts as unset", async (K) => {
  const { session, servers } = tiers(
    { s: { url: "https://example.com", headers: { "x-api-key": "${K}" } } },
    {},
    { K },
  );
  await expect(resolveLaunch(session, servers.get("s")!)).rejects.toThrow(/needs K/);
});

test("a watcher sees renames, and keeps the last good config while the file is half-written", async () => {
  const { laptop, session } = tiers({}, { a: { command: "0" } });
  let seen: ServerSet | undefined;
  session.shared.defer(
    watchServers(session, (set) => {
      seen = set;
    }),
  );
  for (const command of ["1", "2"]) {
    renameSync(laptop.write("next", { mcpServers: { a: { command } } }), join(laptop.home, MACHINE));
    await expect.poll(() => seen?.servers.get("a")?.launch).toMatchObject({ command });
  }
  laptop.write(MACHINE, '{\n"mcpServers": {\n"a": {');
  await expect.poll(() => seen?.problems[0]?.line).toBe(3);
  expect(seen?.servers.get("a")?.launch).toMatchObject({ command: "2" });
});

test("a change that counts as harmless never allows a tool more", () => {
  const globs = fc.subarray(["*", "a*", "ab", "b", "!ab", "!b*"]);
  const policy = fc.record({ allow: globs, deny: globs, confirm: globs, readOnly: globs }, { requiredKeys: [] });
  const entryOf = (rules: object) => parseEntry("s", { command: "x", ...rules }, "file");
  const serverOf = ({ allow, deny, confirm, readOnly }: any): any => ({
    policy: { allow: allow ? [allow] : [], deny: [deny], confirm: [confirm], readOnly },
  });
  fc.assert(
    fc.property(policy, policy, fc.constantFrom("a", "ab", "b", "c"), (first, change, name) => {
      const entries = [entryOf(first), entryOf({ ...first, ...change })] as const;
      if (loosens(...entries)) return;
      const [before, after] = entries.map(serverOf);
      if (isAllowed(after, name)) expect(isAllowed(before, name)).toBe(true);
      if (needsConfirm(before, name)) expect(needsConfirm(after, name)).toBe(true);
      if (isReadOnly(after, { name })) expect(isReadOnly(before, { name })).toBe(true);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("any JSON as a config gives servers or problems, never a crash", () => {
  const { laptop } = tiers({});
  const entry = fc.dictionary(
    fc.constantFrom("command", "url", "args", "env", "deny", "type", "oauth", "__proto__"),
    fc.jsonValue(),
  );
  fc.assert(
    fc.property(entry, (s) => {
      laptop.write(MACHINE, { mcpServers: { s } });
      const { servers, disabled, problems } = loadServers(sessionOn(laptop));
      expect(servers.size + disabled.length + problems.length).toBe(1);
      for (const problem of problems) expect(problem.cure).toBeTruthy();
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("an earlier tier's exclusion does not lift a later tier's restriction", () => {
  const { servers } = tiers(
    { db: { command: "x", deny: ["*", "!read_*"], confirm: ["*", "!read_*"] } },
    { db: { deny: ["read_keys"], confirm: ["read_*", "!read_docs"] } },
  );
  const db = servers.get("db")!;
  expect(["read_keys", "read_rows", "drop"].map((tool) => isAllowed(db, tool))).toEqual([false, true, false]);
  expect(["read_rows", "read_docs"].map((tool) => needsConfirm(db, tool))).toEqual([true, false]);
});

test("a file that is broken from the start switches off the servers that it may restrict", async () => {
  const { laptop } = tiers({ db: { command: "x" }, other: { command: "y" } });
  laptop.write(MACHINE, '{"mcpServers": {"db": {"deny": ["drop"]},, }}');
  expect([...loadServers(sessionOn(laptop)).servers.keys()]).toEqual(["other"]);
  expect((await laptop.roost(["call", "db", "drop"])).stderr).toMatch(/json:1: bad JSON.*"db" is off/s);
});

test("no spelling of a list of tools is dropped in silence", () => {
  const { servers, problems } = tiers({
    twice: { command: "x", allow: ["read"], tools: ["*"] },
    same: { url: "http://localhost/", serverUrl: "http://localhost/" },
    hermes: { command: "x", tools: { include: ["a", "b"], exclude: ["b"] } },
    settings: { command: "x", tools: { a: { approval_mode: "approve" } } },
  });
  expect(problems.map(({ message }) => message)).toEqual([expect.stringContaining('both "allow" and "tools"')]);
  expect([...servers.keys()]).toEqual(["same", "hermes", "settings"]);
  expect(["a", "b", "c"].filter((tool) => isAllowed(servers.get("hermes")!, tool))).toEqual(["a"]);
});

test("what only a host can fill in is an error, and is never sent as text", () => {
  const { servers, problems } = tiers({
    asks: { url: "http://localhost/", headers: { Authorization: "Bearer ${input:key}" } },
    reads: { command: "x", envFile: ".env" },
    off: { command: "x", envFile: ".env", disabled: true },
  });
  expect(servers.size).toBe(0);
  expect(problems.map(({ message }) => /uses (\S+),/.exec(message)?.[1])).toEqual(["${input:key}", "envFile"]);
});

test("a password inside a variable or a proxy's URL is blanked, and a folder is not", async () => {
  const env = { DB: "postgres://app:p%40ss-word@db/shop", HTTPS_PROXY: "http://me:by-proxy@proxy:3128", DIR: tmpdir() };
  const { session, servers } = tiers({ db: { command: "x", args: ["${DB}", "${DIR}"] } }, {}, env);
  const redact = redactor((await resolveLaunch(session, servers.get("db")!)).secrets);
  expect(redact(`p@ss-word by-proxy ${tmpdir()}`)).toBe(`[secret] [secret] ${tmpdir()}`);
});

test("an entry that starts Roost through a shell is skipped", () => {
  expect(tiers({ hub: { command: "bash", args: ["-lc", "exec 'roost' mcp --host x"] } }).servers.size).toBe(0);
});

test("a damaged secrets file is named, and never written over", async () => {
  const { laptop } = tiers({});
  laptop.write(".roost/secrets.json", '{"KEY": "typed by hand"}');
  expect((await laptop.roost(["secret", "set", "OTHER", "value"])).stderr).toContain("secrets.json: is not as Roost");
  expect(laptop.read(".roost/secrets.json")).not.toContain("OTHER");
});

test("a time-out in quotes is a number", () => {
  expect(parseEntry("s", { command: "x", timeout: "30" }, "file").timeoutMs).toBe(30_000);
  expect(() => parseEntry("s", { command: "x", timeout: "soon" }, "file")).toThrow("must be a number");
});

test("a project may lack the file that is laid over the first, and the first must exist", () => {
  const { laptop } = tiers({ s: { command: "x" } });
  const problems = (...configFiles: string[]) => loadServers(sessionOn(laptop, { configFiles })).problems;
  expect(problems(NEST, ".gemini/mcp_config.json")).toEqual([]);
  expect(problems(".gemini/mcp_config.json", "~/typo.json")).toHaveLength(2);
});
