import { resolve } from "node:path";
import { expandTilde, type Session } from "../core/session.ts";
import { type SimpleCommand, simpleCommands } from "../core/shell.ts";

const CHANGES_ALL = /^(rm|rmdir|mv|tee|touch|truncate|mkdir|unlink|del|remove-item|set-content|add-content|out-file)$/;
const CHANGES_LAST = /^(cp|ln|install|rsync|copy|copy-item)$/;

function targetsOf({ program, args, outputs }: SimpleCommand): string[] {
  const operands = args.filter((arg) => !arg.startsWith("-"));
  const inPlace = /^(sed|perl)$/.test(program) && args.some((arg) => /^(-[a-z]*i|--in-place)/i.test(arg));
  if (CHANGES_ALL.test(program)) return [...outputs, ...operands];
  if (inPlace) return [...outputs, ...operands.slice(1)];
  return CHANGES_LAST.test(program) ? [...outputs, ...operands.slice(-1)] : outputs;
}

/** The paths that a shell line plainly writes. What a script or an interpreter would write cannot be seen. */
export function writesOf(session: Session, line: string): string[] {
  const expanded = (word: string) =>
    expandTilde(word, session.userHome)
      .replace(/^\$\{?HOME\b\}?/, () => session.userHome)
      .replace(/^\$\{?ROOST_HOME\b\}?/, () => session.home);
  return simpleCommands(line, session).flatMap((command) =>
    targetsOf(command).map((target) => resolve(command.cwd, expanded(target))),
  );
}
