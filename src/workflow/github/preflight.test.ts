import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { machine, sessionOn } from "../../../test/support/fixtures.ts";
import { Machine } from "../../../test/support/machine.ts";
import { preflight } from "./preflight.ts";

const URL = "https://github.com/Acme/Shop.git";
const grant = (action: string, fields: string, repo = '"org": "Acme", "repo": "Shop"') =>
  `${action}({${repo}, ${fields}})`;
const branch = (action: string, name: string) => grant(`git.${action}`, `"branch": "${name}"`);
const READ = grant("git.read", '"contents": "*"');

/** On `main`, with `old` pushed, `fresh` not yet, and a tag. */
function checkout(on: Machine): string {
  const cwd = on.project("shop", URL);
  on.git(cwd, "config", `url.${on.remote()}.insteadOf`, URL);
  on.git(cwd, "commit", "--allow-empty", "-m", "one");
  on.git(cwd, "branch", "old");
  on.git(cwd, "push", "-u", "origin", "main", "old");
  on.git(cwd, "commit", "--allow-empty", "-m", "two");
  on.git(cwd, "branch", "fresh");
  on.git(cwd, "tag", "-a", "v1", "-m", "v1");
  on.git(cwd, "config", "alias.up", "push origin");
  return cwd;
}

describe("in a checkout", () => {
  let on: Machine;
  let cwd: string;
  beforeAll(() => {
    on = new Machine();
    cwd = checkout(on);
  });
  afterAll(() => on.dispose());
  const judge = (line: string) => preflight(sessionOn(on, { cwd }), line);

  test.each([
    "push",
    "push origin HEAD",
    "push -fu origin fresh",
    "push origin +main:old",
    "push origin main:topic/x",
    "push origin HEAD:refs/heads/new",
    "push origin :old",
    "push --delete origin old",
    "push origin main fresh",
    "push --all",
    "push origin :",
    "push origin refs/heads/*:refs/heads/copy/*",
    `push ${URL} main fresh`,
    "push --repo origin",
    "-c remote.origin.push=refs/heads/main:refs/heads/review push",
    "-c remote.origin.push=refs/heads/*:refs/heads/me/* push origin fresh",
    "-c push.default=upstream -c branch.fresh.merge=refs/heads/old push origin fresh",
    "-c push.default=upstream -c branch.fresh.remote=origin -c branch.fresh.merge=refs/heads/old push origin fresh",
    "-c push.default=matching push",
    "up fresh",
  ])("git %s needs what git itself would do", async (line) => {
    const done = on.git(cwd, ...line.split(" "), "--dry-run", "--porcelain");
    const expected = [...done.matchAll(/^(.)\t\S*:refs\/heads\/(\S+)/gm)].map(([, flag, name]) =>
      branch(flag === "*" ? "create" : flag === "-" ? "delete" : "update", name!),
    );
    expect(expected).not.toEqual([]);
    expect((await judge(`git ${line}`)).targets.toSorted()).toEqual(expected.toSorted());
  });

  test.each([
    ["git push -o ci.skip origin main", 'git.update({"org": "Acme", "repo": "Shop", "branch": "main"})'],
    ["git fetch --depth 1 origin main", READ],
    ["git pull --rebase", READ],
    ["git subtree push --prefix dist origin gh-pages", branch("create", "gh-pages")],
    ["git subtree push -P dist origin old", branch("update", "old")],
    ["git subtree pull -P lib origin main", READ],
    ["git lfs pull", READ],
    ["git remote update", READ],
    ["git clone -b main git@ghe.example.com:Acme/Shop.git here", READ],
    ["cd .. && git -C shop push", branch("update", "main")],
    ["gh pr create -R Acme/Shop --title 12 --body x", grant("gh.create", '"pr": "*"')],
    ["gh pr comment --body 7 12 --repo=Acme/Shop", grant("gh.update", '"pr": "12"')],
    ["gh pr close -c done 12 -RAcme/Shop", grant("gh.update", '"pr": "12"')],
    ["gh pr review -a 12 -R ghe.example.com/Acme/Shop", grant("gh.approve", '"pr": "12"')],
    ["gh pr review 12 -c -b hm -R Acme/Shop", grant("gh.update", '"pr": "12"')],
    ["gh -R Acme/Shop pr merge -m https://github.com/Acme/Shop/pull/12", grant("gh.merge", '"pr": "12"')],
    ["gh issue view '#3' -R Acme/Shop", grant("gh.read", '"issue": "3"')],
    ["gh issue list -R Acme/Shop -L 5", grant("gh.read", '"issue": "*"')],
    ["gh search code -R Acme/Shop main", READ],
    ["gh search prs --owner Acme", grant("gh.read", '"pr": "*"', '"org": "Acme", "repo": "*"')],
    ["gh repo clone Acme/Shop", READ],
    ["gh run watch 9 -R Acme/Shop", grant("workflow.read", '"path": "*", "ref": "*"')],
    [
      "gh workflow run -f a=b ci.yml -r main -R Acme/Shop",
      grant("workflow.dispatch", '"path": "ci.yml", "ref": "main"'),
    ],
  ])("%s", async (line, target) => {
    expect(await judge(line)).toMatchObject({ verdict: "target", target, targets: [target] });
  });

  test.each([
    ["git push origin v1", "none", "the tag v1"],
    ["git push origin tag v2", "none", "the tag v2"],
    ["git push --atomic origin main v1", "none", "the tag v1"],
    ["git push --delete origin v1", "none", "the tag v1"],
    ["git push --follow-tags", "none", "tags"],
    ["git push --mirror", "none", "deletes"],
    ["gh release create v1 -R Acme/Shop", "none", "gh release create"],
    ["gh issue delete 3 -R Acme/Shop", "none", "gh issue delete"],
    ["gh pr list", "refused", "-R Acme/Shop"],
    ["GH_REPO=Acme/Shop gh pr create --body -R", "refused", "-R Acme/Shop"],
    ["gh pr list -R Shop", "refused", "ORG/REPO"],
    ["gh pr merge fresh -R Acme/Shop", "refused", "by its number"],
    ["gh workflow run CI -R Acme/Shop", "refused", "--ref"],
    ["git push && sh -c 'gh api user'", "refused", "Raw calls"],
    ["curl -s https://api.github.com/user | jq .", "refused", "Raw calls"],
    ["wget https://github.com/api/v3/user", "refused", "Raw calls"],
    ["git commit -m 'gh api and git push'", "local", "no GitHub"],
    ["git push ../elsewhere main", "local", "no GitHub"],
    ["curl https://example.com/api/v3/things", "local", "no GitHub"],
    ["gh pr create --help", "local", "no GitHub"],
  ])("%s is %s", async (line, verdict, reason) => {
    expect(await judge(line)).toMatchObject({ verdict, target: null, reason: expect.stringContaining(reason) });
  });

  test("an unknown remote is an error, not a command that needs nothing", async () => {
    await expect(judge("git push orign")).rejects.toThrow('no git remote named "orign"');
  });
});

test.each([
  ["git@code.example.com:Acme/Shop.git", true],
  ["ssh://git@code.example.com:2222/Acme/Shop", true],
  ["https://user:hunter2@code.example.com/Acme/Shop/", false],
])("the remote %s gives the same target", async (url, ssh) => {
  const on = machine();
  const session = sessionOn(on, { cwd: on.project("shop", url) });
  const found = await preflight(session, "git push");
  expect(found.target).toBe(branch("create", "main"));
  expect(found.reason.includes("HTTPS")).toBe(ssh);
  expect(JSON.stringify(found)).not.toContain("hunter2");
  expect((await preflight(session, "curl https://code.example.com/api/v3/user")).verdict).toBe("refused");
});

test("a fork is pushed to and its parent is read", async () => {
  const on = machine();
  const cwd = on.project("shop", URL);
  on.git(cwd, "remote", "add", "mine", "https://github.com/me/Shop");
  on.git(cwd, "config", "remote.pushDefault", "mine");
  const { targets } = await preflight(sessionOn(on, { cwd: join(cwd, "..") }), "cd shop; git pull && git push");
  expect(targets).toEqual([READ, grant("git.create", '"branch": "main"', '"org": "me", "repo": "Shop"')]);
});

test("a fresh clone's submodules are read with --init, also by a relative URL", async () => {
  const on = machine();
  const cwd = on.project("shop", URL);
  const urls = ["../Lib.git", "../../Other/Kit.git"];
  on.write(join(cwd, ".gitmodules"), urls.map((url, at) => `[submodule "s${at}"]\nurl = ${url}\n`).join(""));
  on.git(cwd, "add", ".gitmodules");
  const judge = (line: string) => preflight(sessionOn(on, { cwd }), line);
  expect((await judge("git submodule update")).verdict).toBe("local");
  expect((await judge("git submodule update --init")).targets).toEqual(
    ['"org": "Acme", "repo": "Lib"', '"org": "Other", "repo": "Kit"'].map((repo) =>
      grant("git.read", '"contents": "*"', repo),
    ),
  );
});
