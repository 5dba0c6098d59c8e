import { join } from "node:path";
import gt from "semver/functions/gt.js";
import { readState, readText } from "../core/files.ts";
import type { Session } from "../core/session.ts";

/** A link to the copy of the package that hosts run. */
export function appFolder(session: Session): string {
  return join(session.home, "app");
}

/** The entry file names the first chunk by its hash, and so changes with any code. */
export function entryOf(packageRoot: string): string | undefined {
  return readText(join(packageRoot, "dist", "roost.cjs"));
}

export function versionOf(packageRoot: string): string {
  return readState<{ version?: string }>(join(packageRoot, "package.json"))?.version ?? "0.0.0";
}

export function isNewer(packageRoot: string, other: string): boolean {
  return gt(versionOf(packageRoot), versionOf(other));
}

export function runsThisRelease(session: Session): boolean {
  return entryOf(session.packageRoot) === entryOf(appFolder(session));
}
