import { execFile } from "node:child_process";
import type { Env, Session } from "../core/session.ts";

/** Git's output in a project, or undefined if it fails. */
export function askGit(session: Session, cwd: string, args: string[], env: Env = {}): Promise<string | undefined> {
  const options = { cwd, env: { ...session.env, ...env }, maxBuffer: 2 ** 28, timeout: 120_000, windowsHide: true };
  return new Promise((done) => execFile("git", args, options, (error, stdout) => done(error ? undefined : stdout)));
}
