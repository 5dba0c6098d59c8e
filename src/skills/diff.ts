import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { textOf } from "./walk.ts";

/** A diff's time grows with the square of the lines changed. */
const MAX_CHANGED_LINES = 2000;

/** A unified diff. A side that is undefined has no such file. */
export function showDiff(path: string, before: Buffer | undefined, after: Buffer | undefined): string {
  const [old, next] = [before, after].map((bytes) => (bytes ? textOf(bytes) : ""));
  if (old === undefined || next === undefined) return `Binary file ${path} differs\n`;
  const options = { maxEditLength: MAX_CHANGED_LINES, headerOptions: FILE_HEADERS_ONLY };
  const names = [before ? path : "/dev/null", after ? path : "/dev/null"] as const;
  return createTwoFilesPatch(...names, old, next, undefined, undefined, options) ?? `${path} is rewritten\n`;
}
