import semver from "semver";
import { RoostError } from "../../../../../../../src/core/errors.ts";
import { run } from "../../../../../../lib/tools.ts";
import { statedVersions } from "./manifests.ts";

export const LEVELS = ["major", "minor", "patch"] as const;
type Level = (typeof LEVELS)[number];

export interface NextOptions {
  prefix: string;
  path?: string;
  pre?: string;
  level?: Level;
}

const GROUPS = ["Breaking", "Added", "Fixed", "Unclassified", "Internal"] as const;
const INTERNAL = ["build", "chore", "ci", "docs", "refactor", "style", "test"];

export const git = (...args: string[]) => run("git", args).trim();

function groupOf(subject: string, body: string): (typeof GROUPS)[number] {
  const [, written = "", bang] = /^(\w+)(?:\([^)]*\))?(!)?[:：]/.exec(subject) ?? [];
  const type = written.toLowerCase();
  if (bang || /^BREAKING[ -]CHANGE[:：]/m.test(body)) return "Breaking";
  if (type === "feat") return "Added";
  if (type === "fix" || type === "perf") return "Fixed";
  return INTERNAL.includes(type) ? "Internal" : "Unclassified";
}

/** Newest first. A commit and its revert cancel out when both are in the range. */
function commitsIn(range: string, path: string | undefined) {
  const log = git(
    "log",
    "--no-merges",
    "--topo-order",
    "-z",
    "--format=%H%n%s%n%b",
    range,
    "--",
    ...(path ? [path] : []),
  );
  const commits = log
    .split("\0")
    .filter(Boolean)
    .map((entry) => {
      const [hash = "", subject = "", ...body] = entry.split("\n");
      return { hash, subject, body: body.join("\n") };
    });
  const live = new Set(commits.map(({ hash }) => hash));
  for (const { hash, body } of commits) {
    const reverted = /This reverts commit ([\da-f]{40,})/.exec(body)?.[1];
    if (reverted && live.has(hash) && live.delete(reverted)) live.delete(hash);
  }
  return commits
    .filter(({ hash }) => live.has(hash))
    .map((each) => ({ ...each, group: groupOf(each.subject, each.body) }));
}

/** Highest first. A tag such as v2.4 stands for 2.4.0. */
function releasesTagged(prefix: string, ...filter: string[]): { tag: string; version: string }[] {
  return git("tag", "--list", ...filter)
    .split("\n")
    .filter((tag) => tag.startsWith(prefix))
    .map((tag) => ({ tag, version: tag.slice(prefix.length).replace(/^\d+\.\d+$/, "$&.0") }))
    .filter(({ version }) => /^\d/.test(version) && semver.valid(version))
    .sort((a, b) => semver.rcompare(a.version, b.version));
}

export function describeNext({ prefix, path, pre, level: chosen }: NextOptions): string {
  if (git("rev-parse", "--is-shallow-repository") === "true") {
    throw new RoostError(
      "shallow",
      "This clone is shallow, so tags and commits are missing.",
      "Run: git fetch --unshallow --tags",
    );
  }
  const last = releasesTagged(prefix, "--merged", "HEAD").find(({ version }) => !semver.prerelease(version));
  const other = git("tag", "--list", "--merged", "HEAD", "--sort=-creatordate").match(/^(.*?)\d+\.\d+\.\d+$/m);
  const commits = commitsIn(last ? `refs/tags/${last.tag}..HEAD` : "HEAD", path);
  if (!last && other && !path) {
    throw new RoostError(
      "prefix",
      `No release is tagged ${prefix}X.Y.Z, but there is ${other[0]}.`,
      `Add --prefix "${other[1]}".`,
    );
  }
  const has = (group: string) => commits.some((commit) => commit.group === group);
  const breaking = semver.major(last?.version ?? "0.0.0") > 0 ? "major" : "minor";
  const found = has("Breaking") ? breaking : has("Added") || !last ? "minor" : "patch";
  const level = chosen ?? found;

  // With no tag to go by, the manifest's version is the one that is waiting to be released.
  const first =
    last || path ? undefined : statedVersions().find(({ stated }) => semver.valid(stated) && stated !== "0.0.0");
  let next =
    first && !chosen
      ? semver.coerce(first.stated)?.version
      : semver.inc(last?.version ?? first?.stated ?? "0.0.0", level);
  const all = releasesTagged(prefix).map(({ version }) => version);
  if (pre) {
    const earlier = all.find((version) => version.startsWith(`${next}-${pre}.`));
    next = earlier ? semver.inc(earlier, "prerelease") : `${next}-${pre}.1`;
  }
  const lines = [`Last release: ${last?.tag ?? "none"}`];
  if (!chosen && commits.every(({ group }) => group === "Internal"))
    lines.push("Next: none; nothing that users see has changed");
  else if (first && !chosen)
    lines.push(
      `Next: ${prefix}${next}, as ${first.manifest} says. If that is published already, raise it with --level.`,
    );
  else lines.push(`Next: ${prefix}${next} (${level})`);
  if (all.includes(next ?? "")) lines.push("That tag exists already, on another branch.");
  if (has("Unclassified") && last && !chosen)
    lines.push("This is a floor: read the unclassified commits, and raise it with --level.");
  for (const group of GROUPS.filter(has)) {
    lines.push("", `${group}:`);
    for (const { hash, subject, body } of commits.filter((commit) => commit.group === group)) {
      lines.push(
        `- ${hash.slice(0, 8)} ${subject}`,
        ...(body.match(/^BREAKING[ -]CHANGE.*/gm) ?? []).map((note) => `  ${note}`),
      );
    }
  }
  return lines.join("\n");
}
