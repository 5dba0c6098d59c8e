import type { Session } from "../core/session.ts";
import { type GitOptions, git } from "../nest/git.ts";

/** Git's output in a project, or undefined if it fails: the folder may be no repository, or git may be missing. */
export function askGit(
  session: Session,
  cwd: string,
  args: string[],
  env?: GitOptions["env"],
): Promise<string | undefined> {
  return git({ cwd, env: session.env }, args, { env }).then(String, () => undefined);
}
