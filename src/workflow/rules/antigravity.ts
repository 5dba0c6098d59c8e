import { existsSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readText } from "../../core/files.ts";
import { splitNotes } from "../../nest/notes.ts";
import { antigravityRulePlaces } from "./places.ts";

/** What Roost or nestwork put in a host's file came from the nest. */
const MANAGED_BLOCK = /<!-- (roost|nestwork|hivequeen):begin -->.*?<!-- \1:end -->/gs;

function rulesIn(file: string): string[] {
  try {
    return splitNotes(readText(file, 2 ** 20)?.replace(MANAGED_BLOCK, "") ?? "").map(({ text }) => text);
  } catch {
    // It is another program's file, and `roost import` says why it cannot be read.
    return [];
  }
}

/** Nothing marks which rules `/learn` wrote, so these are all that it may have. */
export function antigravityRules(userHome: string): { text: string; file: string }[] {
  // Gemini CLI shares GEMINI.md.
  const installed = ["config", "antigravity", "antigravity-cli"].some((name) =>
    existsSync(join(userHome, ".gemini", name)),
  );
  if (!installed) return [];
  const [shared, own, folder] = antigravityRulePlaces(userHome);
  const inFolder = listFolder(folder).flatMap(({ name }) => (/\.md$/i.test(name) ? join(folder, name) : []));
  return [shared, own, ...inFolder].flatMap((file) => rulesIn(file).map((text) => ({ text, file })));
}
