import { chmodSync } from "node:fs";
import { join } from "node:path";
import { machine as anyMachine } from "../support/fixtures.ts";
import type { Machine } from "../support/machine.ts";

export const POSIX = process.platform !== "win32";

export function skillText(name: string, description = `Does ${name}. Use when asked for ${name}.`, body = "Steps.\n") {
  return `---\nname: ${name}\ndescription: ${description}\n---\n\n${body}`;
}

/** Writes files below a folder of the home. One that starts with `#!` can be run. */
export function writeAll(on: Machine, folder: string, files: Record<string, unknown>): string {
  for (const [path, content] of Object.entries(files)) {
    const file = on.write(join(folder, path), content);
    if (typeof content === "string" && content.startsWith("#!")) chmodSync(file, 0o755);
  }
  return join(on.home, folder);
}

export const inNest = (on: Machine, files: Record<string, unknown>) => writeAll(on, ".roost/nest", files);

export const skillsNamed = (folder: string, ...names: string[]) =>
  Object.fromEntries(names.map((name) => [`${folder}/${name}/SKILL.md`, skillText(name)]));

/** Commits the folder as it is, making it a repository if need be, and gives the commit. */
export function commitAll(on: Machine, folder: string): string {
  on.git(folder, "init", "-b", "main");
  on.git(folder, "add", "--all");
  on.git(folder, "commit", "--allow-empty", "-m", "Change");
  return on.git(folder, "rev-parse", "HEAD");
}

/** The refs of the skills that are not shipped. */
export async function ownRefs(on: Machine, cwd?: string): Promise<string[]> {
  const rows = await on.json<{ ref: string; origin: string }[]>(["skill", "list"], { cwd });
  return rows
    .filter(({ origin }) => origin !== "shipped")
    .map(({ ref }) => ref)
    .sort();
}

/** A machine with no syncer in the background, so that every commit is the test's own. */
export function machine(name?: string, homeName?: string): Machine {
  const made = anyMachine(name, homeName);
  made.env.ROOST_SYNC = "manual";
  return made;
}
