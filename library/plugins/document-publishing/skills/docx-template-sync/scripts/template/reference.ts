import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Element } from "@xmldom/xmldom";
import { attribute, child, children, OfficeFile } from "../../../../../../lib/office-file.ts";
import { run, runForBytes } from "../../../../../../lib/tools.ts";
import { type Fingerprint, type Look, SINGLE_LINE, TWIPS } from "./fingerprint.ts";
import { nameOf, Styles, setting } from "./styles.ts";

/** Word refuses children that are out of the schema's order. These are the names that follow each that we set. */
const ORDER =
  `pPr rPr tblPr abstractNum num numIdMacAtCleanup numPr suppressLineNumbers pBdr shd tabs suppressAutoHyphens
  kinsoku wordWrap overflowPunct topLinePunct autoSpaceDE autoSpaceDN bidi adjustRightInd snapToGrid spacing ind
  contextualSpacing mirrorIndents suppressOverlap jc textDirection textAlignment textboxTightWrap outlineLvl`.split(
    /\s+/,
  );
const SECTION_ORDER = `pgSz pgMar paperSrc pgBorders lnNumType pgNumType cols formProt vAlign noEndnote titlePg
  textDirection bidi rtlGutter docGrid`.split(/\s+/);

type Values = Record<string, string | number | undefined>;

function add(parent: Element, name: string, values: Values = {}, before?: Element): Element {
  const element = parent.ownerDocument?.createElementNS(parent.namespaceURI, `w:${name}`) as Element;
  for (const [key, value] of Object.entries(values)) {
    const text = typeof value === "number" ? String(Math.round(value)) : value;
    if (text !== undefined) element.setAttributeNS(parent.namespaceURI, `w:${key}`, text);
  }
  parent.insertBefore(element, before ?? null);
  return element;
}

function insert(parent: Element, name: string, values: Values = {}, order = ORDER): Element {
  const next = children(parent).find((each) => order.indexOf(each.localName ?? "") > order.indexOf(name));
  return add(parent, name, values, next);
}

function set(parent: Element, name: string, values: Values = {}, order = ORDER): Element {
  for (const old of children(parent, name)) parent.removeChild(old);
  return insert(parent, name, values, order);
}

const paragraphSettings = (style: Element) => child(style, "pPr") ?? insert(style, "pPr");

function applyLook(style: Element | undefined, look: Look | undefined): void {
  if (!style || !look) return;
  const paragraph = paragraphSettings(style);
  const line =
    "exact" in look.line
      ? { line: look.line.exact * TWIPS, lineRule: "exact" }
      : { line: look.line.multiple * SINGLE_LINE, lineRule: "auto" };
  set(paragraph, "spacing", { before: look.spaceBefore * TWIPS, after: look.spaceAfter * TWIPS, ...line });
  set(paragraph, "ind", { firstLineChars: 0, firstLine: look.firstLineIndent * TWIPS });
  set(paragraph, "jc", { val: look.align === "justify" ? "both" : look.align });
  const text = set(style, "rPr");
  add(text, "rFonts", { ascii: look.font, hAnsi: look.font, eastAsia: look.eastAsiaFont });
  add(text, "b", { val: Number(look.bold) });
  add(text, "i", { val: Number(look.italic) });
  add(text, "color", { val: look.color.slice(1) });
  add(text, "sz", { val: look.size * 2 });
}

/** Copies in the styles that pandoc writes with and the sample lacks. */
function addPandocStyles(word: OfficeFile, stock: Styles): void {
  const own = new Styles(word);
  const root = word.partOfMain("styles");
  for (const style of stock.all.filter((each) => !own.named(nameOf(each) ?? ""))) {
    const copy = root?.ownerDocument?.importNode(style, true) as Element;
    for (const name of ["basedOn", "next", "link"]) {
      const id = attribute(own.named(nameOf(stock.withId(setting(copy, name))) ?? ""), "styleId");
      if (id) child(copy, name)?.setAttribute("w:val", id);
    }
    root?.appendChild(copy);
  }
}

function numberHeadings(numbering: Element, styles: Styles, headings: Look[]): void {
  // Pandoc numbers its own lists from 990 up, and keeps the reference's that are below.
  const id = 900;
  for (const old of children(numbering)) {
    if (Number(attribute(old, old.localName === "num" ? "numId" : "abstractNumId")) >= id) numbering.removeChild(old);
  }
  const list = insert(numbering, "abstractNum", { abstractNumId: id });
  add(list, "multiLevelType", { val: "multilevel" });
  add(insert(numbering, "num", { numId: id }), "abstractNumId", { val: id });
  for (const [level, { numbering: scheme }] of headings.entries()) {
    const style = styles.named(`heading ${level + 1}`);
    if (!style) continue;
    const link = set(paragraphSettings(style), "numPr");
    add(link, "ilvl", { val: level });
    add(link, "numId", { val: scheme ? id : 0 });
    if (!scheme) continue;
    const definition = add(list, "lvl", { ilvl: level });
    add(definition, "start", { val: 1 });
    add(definition, "numFmt", { val: scheme.format });
    add(definition, "pStyle", { val: attribute(style, "styleId") });
    // Gives 1.1, not 一.1, under 第一章.
    if (scheme.format === "decimal" && level > 0) add(definition, "isLgl");
    add(definition, "suff", { val: "space" });
    add(definition, "lvlText", { val: scheme.text });
  }
}

function setPage(body: Element, { width, height, margins }: Fingerprint["page"]): void {
  const section = child(body, "sectPr") ?? add(body, "sectPr");
  const kept = (name: string, otherwise: number) => attribute(child(section, "pgMar"), name) ?? otherwise;
  const sides = Object.fromEntries(Object.entries(margins).map(([side, length]) => [side, length * TWIPS]));
  const orient = width > height ? "landscape" : undefined;
  set(section, "pgSz", { w: width * TWIPS, h: height * TWIPS, orient }, SECTION_ORDER);
  const rest = { header: kept("header", 720), footer: kept("footer", 720), gutter: kept("gutter", 0) };
  set(section, "pgMar", { ...sides, ...rest }, SECTION_ORDER);
}

/** Pandoc carries a reference's pictures into all that it writes, so only those of headers and footers may stay. */
function dropBodyPictures(word: OfficeFile): void {
  const relations = word.relations(word.main);
  const furniture = relations.filter(({ type }) => ["header", "footer", "numbering"].includes(type));
  const needed = furniture.flatMap(({ part }) => word.relations(part)).map(({ part }) => part);
  for (const part of Object.keys(word.parts)) {
    if (/\/(media|embeddings)\//.test(part) && !needed.includes(part)) delete word.parts[part];
  }
}

const SPECIMEN = `---
title: Title
---

# Heading 1

The first paragraph.

Body text.

## Heading 2

### Heading 3
`;

function rewrite(reference: string, output: string): string {
  run("pandoc", ["--from=markdown", `--reference-doc=${reference}`, `--output=${output}`], { input: SPECIMEN });
  return output;
}

/** Returns the path of the new file, inside `folder`. */
export function makeReference(sample: OfficeFile, fingerprint: Fingerprint, folder: string): string {
  const stock = join(folder, "stock.docx");
  writeFileSync(stock, runForBytes("pandoc", ["--print-default-data-file", "reference.docx"]));
  addPandocStyles(sample, new Styles(new OfficeFile(stock)));
  dropBodyPictures(sample);
  // A pass through pandoc leaves the sample's text behind, and adds the parts that it may lack, such as numbering.
  const word = new OfficeFile(rewrite(sample.saveAs(join(folder, "sample.docx")), join(folder, "blank.docx")));

  const styles = new Styles(word);
  const { body, title, caption, headings } = fingerprint;
  const plain: Look = { ...body, firstLineIndent: 0, align: "left", spaceBefore: 0, spaceAfter: 0 };
  applyLook(styles.named("normal"), { ...plain, line: { multiple: 1 } });
  for (const name of ["body text", "first paragraph"]) applyLook(styles.named(name), body);
  applyLook(styles.named("compact"), { ...plain, spaceBefore: 2, spaceAfter: 2, line: { multiple: 1 } });
  applyLook(styles.named("title"), title);
  const centred: Look = { ...plain, align: "center", spaceBefore: 6, spaceAfter: 6, line: { multiple: 1 } };
  for (const name of ["figure", "captioned figure"]) applyLook(styles.named(name), { ...centred, spaceBefore: 12 });
  for (const name of ["caption", "table caption", "image caption"]) applyLook(styles.named(name), caption ?? centred);
  for (const [level, look] of headings.entries()) applyLook(styles.named(`heading ${level + 1}`), look);
  numberHeadings(word.partOfMain("numbering") as Element, styles, headings);
  setPage(child(word.xml(word.main), "body") as Element, fingerprint.page);
  return word.saveAs(join(folder, "reference.docx"));
}
