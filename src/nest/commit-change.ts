import { isAbsolute, relative } from "node:path";
import { RoostError } from "../core/errors.ts";
import type { Session } from "../core/session.ts";
import { commitEdits } from "./commit.ts";
import { withRepo } from "./repo.ts";
import { requestSync } from "./schedule.ts";
import { ensureWritable } from "./writable.ts";

/**
 * Holds the syncer off while `work` changes the nest, then commits the files and folders that it names as one commit.
 * If a guard refuses any of them, it commits none and throws.
 */
export async function commitChange(
  session: Session,
  message: string,
  work: () => string[] | Promise<string[]>,
): Promise<void> {
  ensureWritable(session);
  await withRepo(session, "foreground", async (repo) => {
    // Earlier edits get a commit of their own, so that reverting this one undoes nothing else.
    await commitEdits(repo);
    const only = (await work()).map((path) => (isAbsolute(path) ? relative(session.nest, path) : path));
    const [refused] = only.length > 0 ? (await commitEdits(repo, { message, only })).held : [];
    if (refused) throw new RoostError("refused", `${refused.path} ${refused.message}`, refused.cure);
  });
  requestSync(session);
}
