import type { Session } from "../../core/session.ts";
import { writeAtomic } from "../../core/write.ts";
import { showDiff } from "../diff.ts";
import type { Mend } from "./lint.ts";

export function showMends(mends: Mend[]): string {
  return mends.map(({ file, before, after }) => showDiff(file, Buffer.from(before), Buffer.from(after))).join("\n");
}

export async function applyMends(_: Session, mends: Mend[]): Promise<string[]> {
  for (const { file, after } of mends) writeAtomic(file, after);
  return mends.map(({ file }) => file);
}
