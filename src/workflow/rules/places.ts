import { join } from "node:path";

/** Where Antigravity's own `/learn` writes rules that hold in every project: two files and a folder. */
export function antigravityRulePlaces(userHome: string): [string, string, string] {
  const gemini = join(userHome, ".gemini");
  return [join(gemini, "GEMINI.md"), join(gemini, "config", "AGENTS.md"), join(gemini, "config", "rules")];
}
