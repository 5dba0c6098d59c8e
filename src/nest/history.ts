import { existsSync } from "node:fs";
import { isAbsolute, relative } from "node:path";
import type { Session } from "../core/session.ts";
import { decrypted } from "./crypt.ts";
import { git, nestGit } from "./git.ts";
import { gitPath } from "./layout.ts";
import { parseBatch } from "./objects.ts";

export interface EarlierVersion {
  /** The commit that changed or deleted it, and that commit's time. Both are empty for an edit not yet committed. */
  commit: string;
  at: string;
  path: string;
  before: string;
}

/**
 * Versions of the files at or below `paths` from which lines were then removed, newest first. Commits that only added
 * lines are passed over, and so do not count towards `limit`.
 */
export async function earlierVersions(session: Session, paths: string[], limit: number): Promise<EarlierVersion[]> {
  if (!existsSync(gitPath(session, "HEAD"))) return [];
  const place = nestGit(session);
  const within = ["--", ...paths.map((path) => (isAbsolute(path) ? relative(session.nest, path) : path))];
  const format = ["--raw", "--numstat", "--no-textconv", "-z", "--no-abbrev", "--no-renames", "--diff-filter=MD"];
  // 128 is a branch without commits.
  const [uncommitted, log] = await Promise.all([
    git(place, ["--no-optional-locks", "diff", ...format, "HEAD", ...within], { ok: [128] }),
    git(
      place,
      [
        "log",
        ...format,
        "--full-history",
        "HEAD",
        "--glob=refs/roost/unpublished",
        "--no-merges",
        "--no-show-signature",
        "--format=%x01%H %cI",
        ...within,
      ],
      { ok: [128] },
    ),
  ]);
  const candidates = `\x01 \0${uncommitted}${log}`.split("\x01").flatMap((record) => {
    const [commit = "", at = ""] = record.slice(0, record.indexOf("\0")).split(" ");
    const grewOnly = new Set([...record.matchAll(/(?<=\0)\d+\t0\t([^\0]+)/g)].map(([, path]) => path));
    return [...record.matchAll(/:\d+ \d+ (\w+) \w+ \w\0([^\0]+)/g)]
      .map(([, oid = "", path = ""]) => ({ commit, at, path, oid }))
      .filter(({ path }) => !grewOnly.has(path));
  });
  const chosen = candidates.slice(0, limit);
  if (chosen.length === 0) return [];
  const blobs = parseBatch(
    await git(place, ["cat-file", "--batch"], { input: chosen.map(({ oid }) => `${oid}\n`).join("") }),
  );
  return chosen.map(({ commit, at, path }, index) => ({
    commit,
    at,
    path,
    before: new TextDecoder().decode(decrypted(session, blobs[index])),
  }));
}
