import { expect, test } from "vitest";
import { job } from "./job.ts";

const CREATE = 'git.create({"org": "acme", "repo": "shop", "branch": "main"})';
const DENIAL = "remote: Permission to acme/shop.git denied to someone.\nfatal: unable to access: error: 403";

test("preflight prints the target, and exits 1 only for a refusal", async () => {
  const { on, cwd } = job();
  const preflight = (...words: string[]) => on.roost(["github", "preflight", "--json", "--", ...words], { cwd });
  expect(JSON.parse((await preflight("git", "push", "-u", "origin", "main")).stdout).target).toBe(CREATE);
  expect(await on.ok(["github", "preflight", "--", "git", "push"], { cwd })).toMatch(`${CREATE}\nRun it first.`);
  const release = await preflight("gh", "release", "create", "v1", "--notes", "it's; gh api", "-R", "acme/shop");
  expect([release.code, JSON.parse(release.stdout).target]).toEqual([0, null]);
  expect((await preflight("gh", "pr", "view", "1", "--json", "title")).code).toBe(1);
  expect((await preflight("ls")).code).toBe(2);
});

test("the guard is off until the person turns it on, and only they turn it off", async () => {
  const { hook, shell, on } = job();
  expect(await hook("pre-tool", "a", shell("gh pr list"))).toEqual({});
  await on.ok(["github", "guard", "on"]);
  expect((await hook("pre-tool", "a", shell("gh pr list"))).deny).toContain("-R acme/shop");
  expect((await hook("pre-tool", "a", shell("curl https://api.github.com/user"))).deny).toContain("Raw calls");
  expect(await hook("pre-tool", "a", shell("gh pr list -R acme/shop && git push nowhere"))).toEqual({});
  expect((await on.roost(["--yes", "github", "guard", "off"])).code).toBe(1);
  expect((await hook("pre-tool", "a", shell("gh pr list"))).deny).toBeDefined();
});

test("with no permission tool, a denied command is handed over and not tried again", async () => {
  const { hook, shell, run } = job();
  await run("github guard", { state: "on" });
  expect(await hook("post-tool", "a", shell("git push", "Everything up-to-date"))).toEqual({});
  expect((await hook("post-tool", "a", shell("git push", DENIAL))).context).toContain("this command to run: git push");
  const retry = shell("git push --force git@github.com:acme/shop.git HEAD");
  expect((await hook("pre-tool", "a", retry)).deny).toContain("already denied");
  expect(await hook("pre-tool", "b", retry)).toEqual({});
  await hook("prompt", "a");
  expect(await hook("pre-tool", "a", retry)).toEqual({});
});

test("a host with permissions may ask only for the target of a command that has run", async () => {
  const { hook, shell } = job();
  const host = { permissionedGithub: true };
  const ask = (Grant: string) =>
    hook("pre-tool", "a", { ...host, tool: { name: "ask_custom_permission", input: { Grant }, writes: [] } });
  expect((await hook("pre-tool", "a", { ...host, ...shell("gh api user") })).deny).toBeDefined();
  expect((await ask(CREATE)).deny).toContain("Run the command first");
  expect(await hook("pre-tool", "a", { ...host, ...shell("git push") })).toEqual({});
  expect((await hook("post-tool", "a", { ...host, ...shell("git push", DENIAL) })).context).toContain(CREATE);
  expect((await ask(CREATE.replace('"main"', '"*"'))).deny).toContain(CREATE);
  expect(await ask('git.create({"branch":"main","repo":"shop","org":"acme"})')).toEqual({});
  expect(await ask("read_file(/etc/hosts)")).toEqual({});
  expect(await hook("pre-tool", "a", { ...host, ...shell("git push") })).toEqual({});
});
