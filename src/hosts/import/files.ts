import { statSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../../core/files.ts";

const MAX_DEPTH = 5;
const MAX_BYTES = 2 ** 20;

/** The files of at most 1 MB that match `pattern`, at or below `path`. */
export function filesAt(path: string, pattern: RegExp, depth = MAX_DEPTH): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.isFile() && stats.size <= MAX_BYTES && pattern.test(path) ? [path] : [];
  const names = depth > 0 ? listFolder(path).map(({ name }) => name) : [];
  return names
    .filter((name) => !name.startsWith(".") && name !== "node_modules")
    .sort()
    .flatMap((name) => filesAt(join(path, name), pattern, depth - 1));
}
