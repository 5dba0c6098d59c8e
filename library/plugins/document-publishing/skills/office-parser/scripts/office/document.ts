import { existing } from "../../../../../../lib/input.ts";
import { descendants, openWord, runText, textInBoxes } from "../../../../../../lib/office-file.ts";
import { run } from "../../../../../../lib/tools.ts";
import { chartLines, diagramLines } from "./graphics.ts";
import type { Section } from "./slices.ts";

/** Pandoc passes over these parts of a Word file. */
function marginalia(file: string): Section[] {
  const word = openWord(file);
  const partsOf = (...types: string[]) =>
    word.relations(word.main).flatMap(({ type, part }) => (types.includes(type) ? (word.xml(part) ?? []) : []));
  const running = new Set(partsOf("header", "footer").flatMap((root) => descendants(root, "p").map(runText)));
  const items = (texts: string[]) => texts.map((text) => `- ${text}`);
  return Object.entries({
    "Text boxes": items(textInBoxes(word)),
    Charts: partsOf("chart", "chartEx").flatMap((chart) => [...chartLines(chart), ""]),
    SmartArt: partsOf("diagramData").flatMap((model) => [...diagramLines(model), ""]),
    "Page headers and footers": items([...running].filter((text) => /\p{L}/u.test(text))),
  })
    .filter(([, lines]) => lines.length > 0)
    .map(([name, lines]) => ({ title: `# (${name})`, lines: [`# (${name})`, "", ...lines] }));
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
