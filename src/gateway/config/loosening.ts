import { isDeepStrictEqual } from "node:util";
import type { Entry } from "./entry.ts";
import { isExclusion } from "./server.ts";

/** Whether `after` may match a tool that `before` did not. Globs are compared as text, which errs towards yes. */
function mayWiden(before: string[], after: string[]): boolean {
  const added = after.some((glob) => !isExclusion(glob) && !before.includes(glob) && !before.includes("*"));
  return added || before.some((glob) => isExclusion(glob) && !after.includes(glob));
}

/** Whether a change to an entry could run or allow something new. One that cannot needs no trust. */
export function loosens(before: Entry | undefined, after: Entry | undefined): boolean {
  if (before?.launch && !after) return false;
  const blank: Entry = { deny: [], confirm: [], readOnly: [], keywords: [] };
  const [was, now] = [before ?? blank, after ?? blank];
  const switchedOn = was.disabled ? !now.disabled : !now.launch && now.disabled === false && was.disabled === undefined;
  return (
    !isDeepStrictEqual(was.launch, now.launch) ||
    switchedOn ||
    mayWiden(now.deny, was.deny) ||
    mayWiden(now.confirm, was.confirm) ||
    mayWiden(was.allow ?? ["*"], now.allow ?? ["*"]) ||
    mayWiden(was.readOnly, now.readOnly)
  );
}
