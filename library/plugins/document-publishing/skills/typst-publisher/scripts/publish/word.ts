import { basename, dirname } from "node:path";
import { RoostError } from "../../../../../../../src/core/errors.ts";
import { existing } from "../../../../../../lib/input.ts";
import { attribute, child, children, openWord } from "../../../../../../lib/office-file.ts";
import {
  type Attributes,
  allNodes,
  nodesIn,
  type PandocDocument,
  type PandocNode,
} from "../../../../../../lib/pandoc.ts";
import { attempt, run } from "../../../../../../lib/tools.ts";

export interface WordOptions {
  reference?: string;
  csl?: string;
}

interface Numbered {
  kind: "heading" | "figure" | "equation";
  label: string | null;
  supplement: string;
  number: string;
  captioned: boolean;
  /** A heading's text. */
  title: string;
}

/** Pandoc keeps no counters, so Typst is asked what number each heading, figure and equation has. */
const QUERY = `{
  let plain(it) = if it == none { "" } else if type(it) == str { it } else if it.has("text") { it.text }
    else if it.has("children") { it.children.map(plain).sum(default: "") }
    else if it.has("body") { plain(it.body) } else { " " }
  let describe(it) = {
    let count = if it.func() == figure { it.counter } else { counter(it.func()) }
    (
      kind: repr(it.func()),
      label: if it.has("label") { str(it.label) },
      supplement: plain(it.supplement),
      number: if it.numbering == none { "" } else { plain(numbering(it.numbering, ..count.at(it.location()))) },
      captioned: it.at("caption", default: none) != none,
      title: if it.func() == heading { plain(it.body) } else { "" },
    )
  }
  (
    items: query(selector(heading).or(figure, math.equation.where(block: true))).map(describe),
    outlines: query(outline).map(it => it.title != none),
  )
}`;

interface Facts {
  items: Numbered[];
  outlines: boolean[];
}

const str = (text: string): PandocNode => ({ t: "Str", c: text });
const hasHan = (text: string) => /\p{sc=Han}/u.test(text);

function numbersHeadings(reference: string | undefined): boolean {
  const styles = reference ? children(openWord(reference).partOfMain("styles"), "style") : [];
  const first = styles.find((style) => attribute(child(style, "name"), "val")?.toLowerCase() === "heading 1");
  return Number(attribute(child(first, "pPr", "numPr", "numId"), "val") ?? 0) > 0;
}

/** The inlines of a figure's or table's caption. */
function captionOf({ t, c }: PandocNode): PandocNode[] | undefined {
  if (t !== "Figure" && t !== "Table") return undefined;
  return nodesIn((c as unknown[])[1])[0]?.c as PandocNode[] | undefined;
}

function referenceText({ kind, supplement, number }: Numbered): string {
  const bare = number.replace(/^\((.*)\)$/, "$1").replace(/[.、]$/, "");
  return kind === "heading" && hasHan(bare) ? bare : `${supplement} ${bare}`.trim();
}

/** Writes Typst's numbers into the tree, and returns what does not tally. */
function addNumbers(document: PandocDocument, facts: Facts, wordNumbersHeadings: boolean): string[] {
  const nodes = allNodes(document.blocks);
  const faults: string[] = [];
  const ofKind = (kind: string) => facts.items.filter((item) => item.kind === kind);
  const pair = <T>(name: string, items: Numbered[], found: T[], write: (target: T, item: Numbered) => void) => {
    if (items.length === found.length) for (const [at, item] of items.entries()) write(found[at] as T, item);
    else
      faults.push(`Typst sets ${items.length} ${name}, and the Word file has ${found.length}. Look for a show rule.`);
  };

  const headers = nodes.filter(({ t }) => t === "Header").map(({ c }) => c as [number, Attributes, PandocNode[]]);
  // Word makes the title of a table of contents itself.
  const headings = ofKind("heading");
  for (const _ of facts.outlines.filter(Boolean)) {
    const at = headings.findIndex(({ number }) => !number);
    const [heading] = headings.splice(Math.max(0, at), 1);
    if (heading) document.meta["toc-title"] ??= { t: "MetaString", c: heading.title };
  }
  pair("headings", headings, headers, ([, , inlines], { number, title }) => {
    // Pandoc calls the bibliography "References" in every language.
    if (inlines.length === 1 && inlines[0]?.c === "References") inlines[0] = str(title);
    if (number && !wordNumbersHeadings) inlines.unshift(str(number), { t: "Space" });
  });

  const figures = ofKind("figure").filter(({ captioned }) => captioned);
  const captions = nodes.map(captionOf).filter((caption) => caption !== undefined);
  pair("captions", figures, captions, (inlines, { supplement, number }) => {
    if (number) inlines.unshift(str(`${supplement} ${number}${hasHan(supplement) ? "" : ":"}`), { t: "Space" });
  });

  const formulas = nodes.filter(({ t }) => t === "Math").map(({ c }) => c as [PandocNode, string]);
  const displayed = formulas.filter(([mode]) => mode.t === "DisplayMath");
  pair("equations", ofKind("equation"), displayed, (formula, { number }) => {
    if (number) formula[1] += `\\qquad\\text{${number}}`;
  });

  for (const node of nodes.filter(({ t }) => t === "Link")) {
    const link = node.c as [Attributes, PandocNode[], [string, string]];
    const target = facts.items.find(({ label }) => `#${label}` === link[2][0]);
    if (target && link[0][1].includes("ref")) link[1] = [str(referenceText(target))];
  }
  return faults;
}

/** Pandoc leaves a label as an empty span after its element, which would become an empty paragraph. */
function attachLabels(blocks: PandocNode[]): PandocNode[] {
  return blocks.filter((block, at) => {
    const previous = blocks[at - 1];
    if (block.t !== "Para" || !previous || !["Header", "Figure", "Table"].includes(previous.t)) return true;
    const inlines = block.c as PandocNode[];
    const [[id] = [""], content = []] = inlines[0]?.t === "Span" ? (inlines[0].c as [Attributes, PandocNode[]]) : [];
    if (!id || content.length > 0) return true;
    ((previous.c as unknown[])[previous.t === "Header" ? 1 : 0] as Attributes)[0] = id;
    inlines.splice(0, ["Space", "SoftBreak"].includes(inlines[1]?.t ?? "") ? 2 : 1);
    return inlines.length > 0;
  });
}

/** Returns the faults that it met. */
export function writeWord(source: string, output: string, { reference, csl }: WordOptions): string[] {
  const cwd = dirname(existing(source));
  const read = attempt("pandoc", ["--from=typst", "--to=json", `./${basename(source)}`], { cwd });
  if (!read.ok) {
    const cure = "Pandoc evaluates only part of Typst. Write that line more plainly, or update pandoc.";
    throw new RoostError("pandoc-typst", `pandoc cannot read ${source}: ${read.stderr}`, cure);
  }
  const document = JSON.parse(read.stdout.toString()) as PandocDocument;
  const facts = JSON.parse(run("typst", ["eval", "--in", existing(source), QUERY])) as Facts;
  document.blocks = attachLabels(document.blocks);
  const faults = addNumbers(document, facts, numbersHeadings(reference));

  const flags = [
    ...(reference ? [`--reference-doc=${existing(reference)}`] : []),
    ...(csl ? [`--csl=${existing(csl)}`] : []),
    ...(facts.outlines.length > 0 ? ["--toc"] : []),
  ];
  const input = JSON.stringify(document);
  const wrote = attempt("pandoc", ["--from=json", "--citeproc", ...flags, `--output=${output}`], { cwd, input });
  if (!wrote.ok) throw new RoostError("tool-failed", `pandoc failed: ${wrote.stderr}`);
  return [...faults, ...(`${read.stderr}\n${wrote.stderr}`.match(/^\[WARNING\].*/gm) ?? [])];
}
