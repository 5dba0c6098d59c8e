import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import type { Machine } from "../../support/machine.ts";
import { sh, skill, workbench } from "./skill.ts";

const [release, wiki] = ["release-curator", "wiki-curator"].map(skill);
const GITHUB = "https://github.com/ORG/REPO";

/** A checkout in the home folder, whose GitHub addresses lead to bare repositories on this machine. */
async function checkout() {
  const on = workbench();
  const [code, pages] = [on.remote("REPO.git"), on.remote("REPO.wiki.git")];
  on.write(
    ".gitconfig",
    `[user]\nname = test\nemail = test@example.com\n[url "${on.root}/"]\ninsteadOf = https://github.com/ORG/\n`,
  );
  on.write("package.json", { name: "acme", version: "1.2.0" });
  await sh(
    on,
    `git init -b main && git remote add origin ${GITHUB}.git && git add package.json && git commit -m "Start" && git push -u origin main`,
  );
  return { on, code, pages };
}

/** The part of GitHub's API that `gh release create` uses. It knows the tags that the remote really has. */
async function mockGitHub(on: Machine, remote: string) {
  const releases: any[] = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse((await text(request)) || "{}");
    response.setHeader("content-type", "application/json");
    if (request.url === "/graphql") {
      const found = on.git(remote, "for-each-ref", body.variables.tagName);
      response.end(JSON.stringify({ data: { repository: { ref: found ? { id: "1" } : null } } }));
    } else if (request.url === "/repos/ORG/REPO/releases" && request.method === "POST") {
      releases.push(body);
      response.end(JSON.stringify({ html_url: `${GITHUB}/releases/tag/${body.tag_name}` }));
    } else response.writeHead(404).end("{}");
  });
  const socket = join(on.root, "github.sock");
  await new Promise<void>((ready) => server.listen(socket, ready));
  onTestFinished(() => void server.close());
  on.write(".config/gh/config.yml", `version: "1"\nhttp_unix_socket: ${socket}\n`);
  on.env.GH_TOKEN = "mock";
  return releases;
}

test("a release goes from commits to a tag on the remote and a release with its notes", async () => {
  const { on, code } = await checkout();
  const releases = await mockGitHub(on, code);
  const old = "# Changelog\n\n## [Unreleased]\n\n## [1.2.0] - 2026-01-01\n\n- The first.\n";
  on.write("CHANGELOG.md", old);
  await sh(
    on,
    'git add CHANGELOG.md && git commit -m "docs: log" && git tag v1.2.0 && git push origin main v1.2.0 && git tag -d v1.2.0',
  );
  for (const subject of ["feat(export): write CSV", "fix: keep the last row"])
    on.git(on.home, "commit", "--allow-empty", "-m", subject);

  await release.run(on, /preflight -- git fetch/);
  await release.run(on, /^git fetch/);
  expect((await release.run(on, / next/)).stdout).toContain("Last release: v1.2.0\nNext: v1.3.0 (minor)");
  const notes = "### Added\n\n- 导出 CSV。\n\n### Fixed\n\n- Exports keep the last row.\n";
  on.write(join(on.env.OUT!, "notes.md"), notes);
  expect((await release.run(on, / changelog .*"$/)).stdout).toContain("+- 导出 CSV。");
  expect(on.read("CHANGELOG.md")).toBe(old);
  await release.run(on, /--write/);
  expect((await release.run(on, / check /, { code: 1 })).stdout).toMatch(/not committed[\s\S]*package.json says 1.2.0/);

  on.write("package.json", { name: "acme", version: "1.3.0" });
  for (const step of [/^git add/, /^git commit/, / check /, /^git tag/, /preflight -- git push/])
    await release.run(on, step);
  await release.run(on, /^gh release/, { code: 1 });
  for (const step of [/^git push/, /preflight -- gh/]) await release.run(on, step);
  expect((await release.run(on, /^gh release/)).stdout).toContain("/releases/tag/v1.3.0");

  expect(releases).toMatchObject([{ tag_name: "v1.3.0", body: notes, draft: false }]);
  expect(on.git(code, "rev-parse", "v1.3.0^{commit}")).toBe(on.git(code, "rev-parse", "main"));
  expect(on.git(code, "show", "v1.3.0:CHANGELOG.md")).toMatch(
    /\[Unreleased\]\n\n## \[1\.3\.0\] - \d{4}-\d\d-\d\d\n\n### Added[\s\S]*last row\.\n\n## \[1\.2\.0\]/,
  );
  expect((await release.run(on, / next/)).stdout).toContain("Next: none");
});

test("a wiki is built, pushed and kept in step, and people's own pages survive", async () => {
  const { on, pages } = await checkout();
  const editOnWeb = (script: string) =>
    sh(
      on,
      `rm -rf web && git clone ${GITHUB}.wiki.git web && cd web && ${script} && git add -A && git commit -m Edit && git push origin HEAD`,
    );
  const clone = async () => {
    await sh(on, 'rm -rf "$OUT/wiki"');
    for (const step of [/preflight -- git clone/, /^git clone/]) await wiki.run(on, step);
  };
  const publish = async () => {
    for (const step of [/ add /, / commit /, /preflight.* push /, /^git.* push /]) await wiki.run(on, step);
  };
  await editOnWeb("echo Welcome > Home.md && echo Ours > Meetings.md");
  on.write("docs/README.md", "# Acme\n\nRead [usage](usage.md), then [install](guide/安装.md#代理).\n");
  on.write(
    "docs/usage.md",
    "---\nsidebar: 1\n---\n# Daily use\n\n![flow](<img/my flow.png>) [manifest](../package.json#L2) `[x](y.md)`\n",
  );
  on.write("docs/guide/安装.md", "# 安装指南\n\n## 代理\n\n[Back][up]\n\n[up]: ../usage.md\n");
  on.write("docs/img/my flow.png", "");
  on.write("docs/plans.md", "---\ndraft: true\n---\n# Plans\n");
  await sh(on, "git add docs");
  on.write("docs/passwords.md", "# Passwords\n");

  await clone();
  expect((await wiki.run(on, /--write/, { code: 1 })).stdout).toContain("Home.md was written or edited on the wiki");
  expect(readdirSync(join(on.env.OUT!, "wiki")).sort()).toEqual([".git", "Home.md", "Meetings.md"]);
  expect((await wiki.run(on, /--write/, { more: "--replace Home.md" })).stdout).toContain(
    "Left out: docs/passwords.md is not in git.\nLeft out: docs/plans.md is a draft.",
  );
  await publish();
  const page = (name: string) => on.git(pages, "show", `HEAD:${name}.md`);
  expect(page("Home")).toContain("Read [usage](Daily-use), then [install](安装指南#代理).");
  expect(page("Daily-use").split("\n")[0]).toBe(
    `![flow](${GITHUB}/blob/main/docs/img/my%20flow.png?raw=true) [manifest](${GITHUB}/blob/main/package.json#L2) \`[x](y.md)\``,
  );
  expect(page("安装指南")).toContain("[up]: Daily-use");
  expect(page("_Sidebar")).toBe("- [Home](Home)\n- [Daily use](Daily-use)\n\n**Guide**\n\n- [安装指南](安装指南)");

  await clone();
  expect((await wiki.run(on, /main$/)).stdout).toContain("up to date");
  await sh(on, "rm docs/guide/安装.md");
  expect((await wiki.run(on, /main$/, { code: 1 })).stdout).toContain("docs/README.md:3: dead link guide/安装.md#代理");
  on.write("docs/README.md", "# Acme\n\nRead [usage](usage.md).\n");
  expect((await wiki.run(on, /main$/)).stdout).toMatch(/Would remove .*安装指南.md/);
  await wiki.run(on, /--write/);
  await publish();
  expect(on.git(pages, "ls-tree", "--name-only", "HEAD").split("\n")).toEqual([
    ".generated.json",
    "Daily-use.md",
    "Home.md",
    "Meetings.md",
    "_Sidebar.md",
  ]);

  await editOnWeb("echo A reader wrote this. >> Daily-use.md");
  await clone();
  expect((await wiki.run(on, /--write/, { code: 1 })).stdout).toContain("-A reader wrote this.");
});

for (const each of [release, wiki]) each.checkAllWereRun();
