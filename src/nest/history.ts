import { existsSync } from "node:fs";
import { isAbsolute, relative } from "node:path";
import type { Session } from "../core/session.ts";
import { decrypted } from "./crypt.ts";
import { git, nestGit } from "./git.ts";
import { gitPath } from "./layout.ts";
import { batches, parseBatch } from "./objects.ts";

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
    return [...record.matchAll(/:\d+ \d+ (\w+) (\w+) \w\0([^\0]+)/g)]
      .map(([, oid = "", next = "", path = ""]) => ({ commit, at, path, oid, next }))
      .filter(({ path }) => !grewOnly.has(path));
  });
  const versions: EarlierVersion[] = [];
  let last: { oid: string; text: string } | undefined;
  const textOf = (blob: Buffer | undefined) => new TextDecoder().decode(decrypted(session, blob));
  for (const batch of batches(candidates, 50)) {
    const input = batch.map(({ oid, next }) => `${oid}\n${next}\n`).join("");
    const blobs = parseBatch(await git(place, ["cat-file", "--batch"], { input }));
    for (const [index, { commit, at, path, oid, next }] of batch.entries()) {
      if (versions.length >= limit) return versions;
      const after = last?.oid === next ? last.text : textOf(blobs[2 * index + 1]);
      last = { oid, text: textOf(blobs[2 * index]) };
      // Git cannot count the lines of ciphertext, so there an append shows only now.
      if (!after.startsWith(last.text)) versions.push({ commit, at, path, before: last.text });
    }
  }
  return versions;
}
