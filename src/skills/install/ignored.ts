import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { slashed } from "../../core/files.ts";
import type { Session } from "../../core/session.ts";
import { gitSync, nestGit } from "../../nest/git.ts";
import { below, type Tree } from "./tree.ts";

const SHOWN = 10;
const LIST_IGNORED = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard"];

function isInCheckout(folder: string): boolean {
  return existsSync(join(folder, ".git")) || (folder !== dirname(folder) && isInCheckout(dirname(folder)));
}

/** What the source's own repository keeps out of git, such as a skill's logins and caches. */
export function ignoredIn({ env }: Session, { root, files, folders }: Tree): string[] {
  if (!isInCheckout(root)) return [];
  const listed = gitSync({ cwd: root, env }, [...LIST_IGNORED, "--directory"]) ?? "";
  const paths = listed.split("\0").map((path) => path.replace(/\/$/, ""));
  return paths.filter((path) => path && (files.has(path) || folders.has(path)));
}

/** Lines for a skill's `.gitignore` that keep those out of the nest's git too. None if the whole skill is ignored. */
export function ignoreLines(ignored: string[], skillPath: string): string {
  const inner = ignored.flatMap((path) => below(skillPath, path) || []);
  if (inner.some((path) => path.toLowerCase() === "skill.md")) return "";
  return inner.map((path) => `/${path.replace(/[[\] ]/g, "\\$&")}\n`).join("");
}

/** Says which of these files of the nest will never reach another machine. */
export function unsyncedNotes(session: Session, files: string[]): string[] {
  if (!files.some((file) => /[\\/]\.(gitignore|env)[^\\/]*$/.test(file))) return [];
  const listed = gitSync(nestGit(session), [...LIST_IGNORED, "--", "skills", "plugins"]) ?? "";
  const written = new Set(files.map((file) => slashed(session.nest, file)));
  const paths = listed.split("\0").filter((path) => written.has(path));
  const more = paths.length > SHOWN ? `, and ${paths.length - SHOWN} more` : "";
  return paths.length > 0
    ? [`Copied, but ignored by git and so not synced: ${paths.slice(0, SHOWN).join(", ")}${more}`]
    : [];
}
