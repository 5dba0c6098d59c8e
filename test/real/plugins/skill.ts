import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { machine } from "../../support/fixtures.ts";
import { type Machine, type Ran, REPO, ROOST } from "../../support/machine.ts";
import { TOOL_PATH } from "../../support/tools.ts";

export const PLUGINS = join(REPO, "library/plugins");
export const FIXTURES = join(import.meta.dirname, "fixtures");

/** The contents of a markdown file's fenced blocks in one language. */
export function blocksIn(file: string, language: string): string[] {
  const fence = new RegExp(`^ *\`\`\`${language}\\n([\\s\\S]*?)^ *\`\`\``, "gm");
  return [...readFileSync(file, "utf8").matchAll(fence)].map((match) => match[1]!);
}

export const commandsIn = (file: string) => blocksIn(file, "sh").flatMap((block) => block.trim().split(/\s*\n\s*/));

/** A machine with the real tools, `roost`, and a copy of the plugins far from the repository and its packages. */
export function workbench(): Machine {
  const made = machine("laptop", "my home 家");
  cpSync(PLUGINS, join(made.root, "plain plugins"), { recursive: true, filter: (path) => !path.endsWith(".ts") });
  mkdirSync(join(made.root, "out"));
  mkdirSync(join(made.root, "tmp"));
  Object.assign(made.env, {
    PATH: [made.env.PATH, ...TOOL_PATH].join(delimiter),
    OUT: join(made.root, "out"),
    TMPDIR: join(made.root, "tmp"),
    GH_TELEMETRY: "0",
    GH_NO_UPDATE_NOTIFIER: "1",
  });
  return made;
}

/** Runs a line of shell, which must exit with `code`. */
export async function sh(on: Machine, line: string, code = 0, env: Record<string, string> = {}): Promise<Ran> {
  const script = `set -o pipefail; roost() { node "${ROOST}" "$@"; }; ${line}`;
  const ran = await on.run("bash", ["-c", script], { env });
  expect(ran.code, `${line}\n${ran.stdout}${ran.stderr}`).toBe(code);
  return ran;
}

/** The commands of one SKILL.md, run as they are written. */
export function skill(name: string) {
  const plugin = readdirSync(PLUGINS).find((each) => existsSync(join(PLUGINS, each, "skills", name)))!;
  const commands = commandsIn(join(PLUGINS, plugin, "skills", name, "SKILL.md"));
  const unrun = new Set(commands);
  return {
    /** Runs the first command that matches. `more` adds options that the skill mentions in its prose. */
    run(on: Machine, pattern: RegExp, { code = 0, more = "" } = {}): Promise<Ran> {
      const command = commands.find((each) => pattern.test(each));
      if (!command) throw new Error(`${name} shows no command like ${pattern}`);
      if (!more) unrun.delete(command);
      return sh(on, `${command} ${more}`, code, { SKILL_DIR: join(on.root, "plain plugins", plugin, "skills", name) });
    },
    /** Goes last in a file. */
    checkAllWereRun() {
      test(`every command that ${name} shows was run`, () => expect([...unrun]).toEqual([]));
    },
  };
}
