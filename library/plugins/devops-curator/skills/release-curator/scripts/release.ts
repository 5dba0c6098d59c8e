import { existsSync } from "node:fs";
import { InvalidArgumentError, Option } from "commander";
import semver from "semver";
import { helper, reportFaults } from "../../../../../lib/helper.ts";
import { readInput } from "../../../../../lib/input.ts";
import { save, WRITE, type Writing } from "../../../../../lib/save.ts";
import { attempt } from "../../../../../lib/tools.ts";
import { addRelease, hasRelease } from "./release/changelog.ts";
import { statedVersions } from "./release/manifests.ts";
import { describeNext, git, LEVELS, type NextOptions } from "./release/next.ts";

const CHANGELOG = ["--file <changelog>", "the changelog", "CHANGELOG.md"] as const;
const PREFIX = ["--prefix <text>", "what tags have before the version", "v"] as const;

function versionArgument(text: string): string {
  const version = semver.valid(text);
  if (!version) throw new InvalidArgumentError("Give a version such as 1.2.0.");
  return version;
}

function faultsBeforeTagging(version: string, { file, prefix }: { file: string; prefix: string }): string[] {
  const faults: string[] = [];
  if (git("status", "--porcelain", "--untracked-files=no")) faults.push("There are changes that are not committed.");
  if (git("tag", "--list", prefix + version))
    faults.push(`The tag ${prefix}${version} exists. Never move one: take the next version.`);
  const behind = attempt("git", ["rev-list", "--count", "HEAD..@{upstream}"]);
  if (!behind.ok) faults.push("This is not a branch with an upstream.");
  else if (Number(behind.stdout) > 0)
    faults.push("The branch is behind its upstream. Pull, and choose the version again.");
  const committed = attempt("git", ["show", `HEAD:./${file}`]).stdout.toString();
  if (!hasRelease(committed, version)) faults.push(`The committed ${file} has no section for ${version}.`);
  for (const { manifest, stated } of statedVersions()) {
    // Python spells 1.2.0-rc.1 as 1.2.0rc1.
    const same = stated.replace(/\W*([a-z]+)\W*/, "$1") === version.replace(/\W*([a-z]+)\W*/, "$1");
    if (!same) faults.push(`${manifest} says ${stated}, not ${version}.`);
  }
  return faults;
}

helper((program) => {
  program
    .command("next")
    .description("work out the next version from the commits since the last release")
    .option(...PREFIX)
    .option("--path <folder>", "count only commits that touch this folder")
    .option("--pre <name>", "make it a pre-release, such as rc")
    .addOption(new Option("--level <level>", "overrule the commits").choices(LEVELS))
    .action((options: NextOptions) => console.log(describeNext(options)));

  program
    .command("changelog")
    .description("add a release to the changelog")
    .argument("<version>", "such as 1.2.0", versionArgument)
    .argument("<notes.md>")
    .option(...CHANGELOG)
    .option(...WRITE)
    .action((version: string, notes: string, options: Writing & { file: string }) => {
      const changelog = existsSync(options.file) ? readInput(options.file) : "# Changelog\n";
      const today = new Date().toLocaleDateString("sv");
      save(options.file, addRelease(changelog, version, today, readInput(notes)), options);
    });

  program
    .command("check")
    .description("check that HEAD is fit to be tagged")
    .argument("<version>", "such as 1.2.0", versionArgument)
    .option(...CHANGELOG)
    .option(...PREFIX)
    .action((version: string, options: { file: string; prefix: string }) =>
      reportFaults(faultsBeforeTagging(version, options)),
    );
});
