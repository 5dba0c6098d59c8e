import { join } from "node:path";
import { type Diagnostic, toDiagnostic } from "../core/errors.ts";
import { withoutOwnInstructions } from "../core/own-instructions.ts";
import type { Session } from "../core/session.ts";
import { identityOf } from "../nest/identity.ts";
import { HEADINGS, MAX_REST_CHARS } from "./context/frame.ts";
import { markdownBelow } from "./layout.ts";
import { readMemory } from "./note.ts";

/** What an agent always gets whole: the rules, the shared summary, and its own. */
export interface Standing {
  rules: string;
  shared: string;
  private: string;
  faults: Diagnostic[];
}

export function ruleFiles(session: Session): string[] {
  const queen = join(session.nest, "queen");
  const split = markdownBelow(join(queen, "rules")).sort();
  return [join(queen, "agent-rules.md"), ...split.map((path) => join(queen, "rules", path))];
}

/** Comments are left out, and headings go below the context's own. A file with only headings gives nothing. */
function wordsOf(text: string): string {
  const words = text
    .replace(/^\ufeff/, "")
    .replace(/\r\n/g, "\n")
    .replace(/ ?<!-- roost [^<>\n]*-->|^<!--(?:(?!<!--)[\s\S])*?-->[ \t]*$/gm, "")
    .replace(/^(```|~~~)[\s\S]*?^\1|^ {0,3}#{1,2}(?=\s)/gm, (found, fence) => (fence ? found : "###"))
    .replace(/\n{3,}/g, "\n\n")
    .trim();
  return /^(?!#|_No .* yet\._$|---$).*\S/m.test(words) ? words : "";
}

export function standingOf(session: Session): Standing {
  const faults: Diagnostic[] = [];
  const read = (file: string, isRules = false) => {
    try {
      const text = readMemory(file) ?? "";
      return wordsOf(isRules ? withoutOwnInstructions(session, file, text) : text);
    } catch (error) {
      faults.push(toDiagnostic(file, error));
      return "";
    }
  };
  return {
    rules: ruleFiles(session)
      .map((file) => read(file, true))
      .filter(Boolean)
      .join("\n\n"),
    shared: read(join(session.nest, "shared", "resident.md")),
    private: read(join(identityOf(session).folder, "resident.md")),
    faults,
  };
}

/** The rules and resident summaries under their layers' headings, for a host's instruction file. */
export function standingText(session: Session, standing = standingOf(session)): string {
  const layers = (["rules", "shared", "private"] as const).filter((layer) => standing[layer]);
  return layers.map((layer) => `${HEADINGS[layer]}\n${standing[layer]}`).join("\n\n");
}

/** Whether that text, with the rest of the context, could pass what a host's hook delivers whole. */
export function needsInstructionFile(text: string, contextLimit: number): boolean {
  return text !== "" && text.length + MAX_REST_CHARS > contextLimit;
}
