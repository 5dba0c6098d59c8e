import { cpSync, mkdirSync, mkdtempSync } from "node:fs";
import { basename, join } from "node:path";
import type { Session } from "../core/session.ts";
import { changeFiles } from "../nest/change-files.ts";
import { type Change, emptyChange } from "./change.ts";

/** Removes a file or folder from the nest, and gives the path of a copy. Git lacks what was ignored or not yet committed. */
export async function removeFromNest(
  session: Session,
  path: string,
  { message, dryRun }: { message: string; dryRun: boolean },
  also?: (change: Change) => void,
): Promise<string | undefined> {
  if (dryRun) return undefined;
  let copy = "";
  await changeFiles(session, message, () => {
    const parent = join(session.home, "backups", "removed");
    mkdirSync(parent, { recursive: true, mode: 0o700 });
    copy = join(mkdtempSync(join(parent, `${new Date().toISOString().slice(0, 10)}-`)), basename(path));
    cpSync(path, copy, { recursive: true, verbatimSymlinks: true });
    const change = { ...emptyChange(), removes: [path] };
    also?.(change);
    return change;
  });
  return copy;
}

export interface Removed {
  name: string;
  /** Undefined in a dry run. */
  copy?: string;
}

export function describeRemoved({ name, copy }: Removed): string {
  return copy ? `Removed ${name}. A copy is in ${copy}` : `Would remove ${name}.`;
}
