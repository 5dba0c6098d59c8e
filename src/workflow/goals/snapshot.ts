import { randomUUID } from "node:crypto";
import { cpSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import type { Env, Session } from "../../core/session.ts";
import { askGit } from "../ask-git.ts";
import { type Change, snapshotFolder } from "./goal.ts";

// Git does the work, with an index and objects of Roost's own: the project's repository is only read. So changes
// that were there before the goal are not counted, and committing during it hides nothing.

const NOT_SOURCE = ["node_modules/", ".venv/", "venv/", "__pycache__/", "target/", ".DS_Store"];

function envFor(folder: string, workspace: string): Env {
  if (existsSync(join(folder, "HEAD"))) return { GIT_DIR: folder, GIT_WORK_TREE: workspace };
  return { GIT_OBJECT_DIRECTORY: join(folder, "objects") };
}

/** A git tree of the workspace as it is now, less ignored files. Undefined if git cannot make one. */
export async function snapshot(session: Session, workspace: string): Promise<string | undefined> {
  const folder = snapshotFolder(session, workspace);
  const index = join(folder, "index");
  const copy = `${index}-${randomUUID()}`;
  const git = (...args: string[]) =>
    askGit(session, workspace, ["-c", "core.splitIndex=false", ...args], {
      ...envFor(folder, workspace),
      GIT_INDEX_FILE: copy,
    });
  if (!existsSync(join(folder, "objects"))) return undefined;
  try {
    // Git compares the index's own time with each file's, to catch edits made within one tick of the clock.
    if (existsSync(index)) cpSync(index, copy, { preserveTimestamps: true });
    await git("-c", "core.safecrlf=false", "add", "--all", "--ignore-errors");
    const tree = (await git("write-tree"))?.trim();
    if (tree) renameSync(copy, index);
    return tree;
  } finally {
    rmSync(copy, { force: true });
  }
}

export async function firstSnapshot(session: Session, workspace: string): Promise<string | undefined> {
  const folder = snapshotFolder(session, workspace);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(join(folder, "objects", "info"), { recursive: true, mode: 0o700 });
  const paths = await askGit(session, workspace, ["rev-parse", "--git-path", "objects", "--git-path", "index"]);
  const [objects, index] =
    paths
      ?.trim()
      .split("\n")
      .map((path) => resolve(workspace, path)) ?? [];
  if (objects && index) {
    writeFileSync(join(folder, "objects", "info", "alternates"), `${objects}\n`);
    if (existsSync(index)) cpSync(index, join(folder, "index"), { preserveTimestamps: true });
  } else if ((await askGit(session, folder, ["init", "--bare", "--template="])) !== undefined) {
    mkdirSync(join(folder, "info"), { recursive: true });
    writeFileSync(join(folder, "info", "exclude"), NOT_SOURCE.join("\n"));
  }
  return snapshot(session, workspace);
}

const KINDS: Record<string, Change["kind"]> = { A: "added", D: "deleted" };

/** Plans are left out: an edit to one is reported in its own right. */
export async function changesBetween(
  session: Session,
  workspace: string,
  from: string | undefined,
  to: string | undefined,
): Promise<Change[] | undefined> {
  if (!from || !to) return undefined;
  const git = (...args: string[]) =>
    askGit(session, workspace, args, envFor(snapshotFolder(session, workspace), workspace));
  const diff = (format: string) =>
    git("diff", "--no-relative", "--no-renames", "--no-ext-diff", "-z", format, from, to, "--");
  const [statuses, sizes, prefix] = await Promise.all([
    diff("--name-status"),
    diff("--numstat"),
    git("rev-parse", "--show-prefix"),
  ]);
  if (statuses === undefined || sizes === undefined) return undefined;
  const letters = statuses.split("\0");
  const lines = (figure = "") => (figure === "-" ? null : Number(figure));
  const changes = [...sizes.matchAll(/(\S+)\t(\S+)\t([^\0]*)\0/g)].map(([, added, removed, path], at): Change => {
    const kind = KINDS[letters[at * 2] ?? ""] ?? "changed";
    const fromWorkspace = posix.relative(`/${prefix?.trim() ?? ""}`, `/${path}`);
    return { path: fromWorkspace, kind, added: lines(added), removed: lines(removed) };
  });
  return changes.filter(({ path }) => !path.startsWith(".roost/plans/"));
}
