import { resolve } from "node:path";
import { forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";
import { expandTilde, type Session } from "./session.ts";

// The parser is large: on the hook path, test the line with a regular expression before importing this file.

/** One program that a shell line runs. Variables and substitutions stay as they were written. */
export interface SimpleCommand {
  /** Lower case, less its folder, version and extension: `git`, `gh`, `roost`. Empty for a bare redirection. */
  program: string;
  args: string[];
  /** Variables set in front of it. */
  env: Record<string, string>;
  /** Files that it redirects output to. */
  outputs: string[];
  /** Where it runs, after each `cd` before it. */
  cwd: string;
}

type Place = Pick<Session, "cwd" | "userHome">;

/** What lies deeper than these is not read. */
const MAX_SHELL_DEPTH = 8;
const MAX_TREE_DEPTH = 100;
const SHELLS = /^(sh|bash|zsh|dash|ksh|fish|cmd|pwsh|powershell|script)$/;
const SCRIPT_FLAG = /^(-[a-z]*c|\/c|-command)$/i;

/** Programs that run the rest of their arguments, each with its flags that take a value. */
const WRAPPERS = new Map(
  Object.entries({
    env: "-u --unset -C --chdir",
    sudo: "-u --user -g --group -D --chdir",
    command: "",
    exec: "-a",
    nohup: "",
    setsid: "",
    stdbuf: "-i -o -e",
    unbuffer: "",
    winpty: "",
    time: "-f -o",
    nice: "-n",
    timeout: "-s --signal -k --kill-after",
    xargs: "-n -I -P -L -d",
    node: "-r --require --import",
    npx: "-p --package",
    bunx: "-p --package",
    "npm exec": "-p --package",
    "pnpm exec": "",
    "pnpm dlx": "--package",
    "yarn dlx": "-p --package",
  }).map(([name, flags]) => [name, flags.split(" ")]),
);

function programOf(word = ""): string {
  const name = (word.split(/[\\/]/).at(-1) ?? "").toLowerCase();
  return name.replace(/(?<=.)@.*$|\.(exe|cmd|bat|ps1|[cm]?js)$/, "").replace(/^agent-roost$/, "roost");
}

/** Drops wrappers such as `env A=1` and `npx -y` from the front, and notes the variables that they set. */
function unwrap(words: string[], env: Record<string, string>): string[] {
  let at = 0;
  for (;;) {
    const first = programOf(words[at]);
    const name = [`${first} ${words[at + 1]}`, first].find((candidate) => WRAPPERS.has(candidate));
    if (!name || (name === "command" && /^-v$/i.test(words[at + 1] ?? ""))) return words.slice(at);
    let next = at + name.split(" ").length;
    for (; /^(-|\w+=)/.test(words[next] ?? ""); next++) {
      const [, key, value = ""] = /^(\w+)=(.*)$/s.exec(words[next] ?? "") ?? [];
      if (key) env[key] = value;
      else if (WRAPPERS.get(name)?.includes(words[next] ?? "")) next++;
    }
    if (name === "timeout") next++;
    if (next >= words.length) return words.slice(at);
    at = next;
  }
}

function outputsOf(redirects: readonly Redirection[]): string[] {
  return redirects.flatMap((redirect) => {
    if (redirect.type !== "Redirect" || !redirect.target || !redirect.operator.includes(">")) return [];
    return redirect.operator === ">&" && /^(\d+|-)$/.test(redirect.target.value) ? [] : [redirect.target.value];
  });
}

/** Bash would eat the backslashes of an unquoted Windows path. */
function wordOf({ text, value }: { text: string; value: unknown }): string {
  return typeof value !== "string" || /^([a-z]:|\.{1,2})\\[^"']*$/i.test(text) ? text : value;
}

function scriptOf(program: string, args: string[]): string | undefined {
  if (program === "eval") return args.join(" ");
  const flag = SHELLS.test(program) ? args.findIndex((arg) => SCRIPT_FLAG.test(arg)) : -1;
  if (flag < 0) return undefined;
  return /^(cmd|pwsh|powershell)$/.test(program) ? args.slice(flag + 1).join(" ") : args[flag + 1];
}

function collect(line: string, place: Place, inherited: Record<string, string>, depth: number): SimpleCommand[] {
  const found: SimpleCommand[] = [];
  let { cwd } = place;
  const visit = (node: SyntaxNode, level: number): void => {
    if (level > MAX_TREE_DEPTH) return;
    const before = cwd;
    forEachChild(node, (child) => visit(child, level + 1));
    if (node.type === "Subshell" || node.type === "CommandExpansion") cwd = before;
    if (node.type === "Redirected")
      found.push({ program: "", args: [], env: {}, outputs: outputsOf(node.redirects), cwd });
    if (node.type !== "Command") return;

    const env = { ...inherited };
    for (const part of node.prefix) {
      if (part.type === "Assignment" && part.value.type === "Word") env[part.name] = part.value.value;
    }
    const [first, ...args] = unwrap((node.name ? [node.name, ...node.args] : []).map(wordOf), env);
    const program = programOf(first);
    found.push({ program, args, env, outputs: outputsOf(node.redirects), cwd });
    if (program === "cd" || program === "pushd") {
      const folder = args.find((arg) => !arg.startsWith("-")) ?? "~";
      cwd = resolve(cwd, expandTilde(folder.replace(/^\$(HOME\b|\{HOME\})/, "~"), place.userHome));
    }
    const script = depth < MAX_SHELL_DEPTH ? scriptOf(program, args) : undefined;
    for (const inner of script ? collect(script, { ...place, cwd }, env, depth + 1) : []) found.push(inner);
  };
  visit(parse(line), 0);
  return found;
}

/** Every program that a line runs, in order: through lists, pipes, substitutions, `sh -c`, `env` and `npx`. */
export function simpleCommands(line: string, { cwd, userHome }: Place): SimpleCommand[] {
  return collect(line, { cwd, userHome }, {}, 0);
}

/** Those of a line's commands that run a `roost` subcommand such as `trust` or `goal start`, other than for help. */
export function roostRuns(line: string, subcommand: string, place: Place): SimpleCommand[] {
  const wanted = subcommand.split(" ");
  return simpleCommands(line, place).filter(({ program, args }) => {
    if (program !== "roost" || args.includes("--help") || args.includes("-h")) return false;
    const words = args.filter((arg, at) => !arg.startsWith("-") && args[at - 1] !== "--home");
    return wanted.every((word, at) => words[at] === word);
  });
}
