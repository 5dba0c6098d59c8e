import { existing } from "../../../../../../lib/input.ts";
import { descendants, openWord, runText } from "../../../../../../lib/office-file.ts";
import { run } from "../../../../../../lib/tools.ts";
import type { Section } from "./slices.ts";

/** Pandoc passes over these parts of a Word file. */
function marginalia(file: string): Section[] {
  const word = openWord(file);
  const roots = word
    .relations(word.main)
    .filter(({ type }) => type === "header" || type === "footer")
    .map(({ part }) => word.xml(part));
  const texts = new Set(roots.flatMap((root) => descendants(root, "p").map(runText)));
  const lines = [...texts].filter((text) => /\p{L}/u.test(text)).map((text) => `- ${text}`);
  const title = "# (Page headers and footers)";
  return lines.length > 0 ? [{ title, lines: [title, "", ...lines] }] : [];
}

export function readDocument(file: string): Section[] {
  const margins = marginalia(file);
  const flags = ["--standalone", "--wrap=none", "--track-changes=all", "--reference-location=block"];
  const sections: Section[] = [{ title: "(Start)", lines: [] }];
  let fenced = false;
  for (const line of run("pandoc", ["--from=docx", "--to=gfm", ...flags, existing(file)]).split("\n")) {
    if (line.startsWith("```")) fenced = !fenced;
    if (!fenced && /^#+ /.test(line)) sections.push({ title: line, lines: [] });
    // Pandoc pads table cells to line up, which only costs tokens.
    sections.at(-1)?.lines.push(!fenced && line.startsWith("|") ? line.replace(/([ -])\1{3,}/g, "$1") : line);
  }
  return [...sections.filter(({ lines }) => lines.some(Boolean)), ...margins];
}
