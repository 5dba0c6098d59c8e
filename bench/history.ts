import { execFileSync } from "node:child_process";
import type { Machine } from "../test/support/machine.ts";

/** A remote whose history is `commits` notes long, over 200 files. */
export function addHistory(on: Machine, remote: string, commits: number): void {
  const files = new Map<string, string>();
  const script = Array.from({ length: commits }, (_, at) => {
    const path = `agents/old${at % 20}/agent/topic-${at % 200}.md`;
    const text = `${files.get(path) ?? ""}- an older note, number ${at}\n`;
    files.set(path, text);
    const from = at === 0 ? "from refs/heads/main^0\n" : "";
    const head = `commit refs/heads/main\ncommitter bench <bench@example.com> ${1.7e9 + at} +0000\ndata 6\nmemory\n${from}`;
    return `${head}M 100644 inline ${path}\ndata ${text.length}\n${text}\n`;
  });
  execFileSync("git", ["fast-import", "--quiet"], { cwd: remote, env: on.env, input: script.join("") });
  on.git(remote, "gc", "--quiet");
}
