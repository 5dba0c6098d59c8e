import type { Element } from "@xmldom/xmldom";
import * as z from "zod";
import {
  attribute,
  child,
  children,
  descendants,
  type OfficeFile,
  runText,
} from "../../../../../../lib/office-file.ts";
import { nameOf, type Properties, Styles, setting } from "./styles.ts";

/** All lengths are in points. */
const Look = z.strictObject({
  font: z.string(),
  eastAsiaFont: z.string().optional(),
  size: z.number().positive(),
  bold: z.boolean(),
  italic: z.boolean(),
  color: z.string().regex(/^#[\da-f]{6}$/i),
  align: z.enum(["left", "center", "right", "justify"]),
  spaceBefore: z.number(),
  spaceAfter: z.number(),
  line: z.union([z.strictObject({ multiple: z.number() }), z.strictObject({ exact: z.number() })]),
  firstLineIndent: z.number(),
  /** As Word stores it: "chineseCounting" with "第%1章", or "decimal" with "%1.%2". */
  numbering: z.strictObject({ format: z.string(), text: z.string() }).optional(),
});
export type Look = z.infer<typeof Look>;

export const Fingerprint = z.strictObject({
  language: z.string().regex(/^[a-z]{2,3}$/),
  page: z.strictObject({
    width: z.number().positive(),
    height: z.number().positive(),
    margins: z.strictObject({ top: z.number(), right: z.number(), bottom: z.number(), left: z.number() }),
    numbered: z.boolean(),
  }),
  body: Look,
  title: Look.optional(),
  caption: Look.optional(),
  headings: z.array(Look).max(6),
});
export type Fingerprint = z.infer<typeof Fingerprint>;

export const TWIPS = 20;
export const SINGLE_LINE = 240;

const ALIGNMENTS: Record<string, Look["align"]> = {
  center: "center",
  right: "right",
  end: "right",
  both: "justify",
  distribute: "justify",
};

const points = (twips: string | undefined, otherwise = 0) => (twips ? Number.parseFloat(twips) / TWIPS : otherwise);
const isOn = (value: string | undefined) => ["1", "true", "on"].includes(value ?? "");

/** The value that covers the most text. */
function commonest<T>(votes: [T, number][]): T | undefined {
  const totals = new Map<T, number>();
  for (const [value, weight] of votes) totals.set(value, (totals.get(value) ?? 0) + weight);
  return [...totals].sort((a, b) => b[1] - a[1])[0]?.[0];
}

function roleOf(name: string | undefined, properties: Properties): string | undefined {
  if (/^(title|heading \d)$/.test(name ?? "")) return name;
  if (name?.endsWith("caption")) return "caption";
  const level = Number(properties["outlineLvl.val"] ?? 9);
  if (level < 9) return `heading ${level + 1}`;
  return Number(properties["numId.val"] ?? 0) > 0 || name?.startsWith("toc") ? undefined : "body text";
}

/** People format by hand as often as by style, so each role's look is what most of its text really has. */
function propertiesByRole(body: Element | undefined, styles: Styles): (role: string) => Properties | undefined {
  const samples = children(body, "p").flatMap((paragraph) => {
    const style = styles.ofParagraph(paragraph);
    const base = { ...styles.resolved(style), ...styles.own(paragraph) };
    const role = roleOf(nameOf(style), base);
    return descendants(paragraph, "r").map((run) => ({
      role,
      weight: runText(run).length,
      properties: { ...base, ...styles.own(run) },
    }));
  });
  return (role) => {
    const own = samples.filter((sample) => sample.role === role && sample.weight > 0);
    const style = styles.named(role);
    // An unused caption style is the program's default, not the author's choice.
    if (own.length === 0) return style && role !== "caption" ? styles.resolved(style) : undefined;
    const keys = new Set(own.flatMap(({ properties }) => Object.keys(properties)));
    const vote = (key: string) => commonest(own.map(({ properties, weight }) => [properties[key], weight]));
    return Object.fromEntries([...keys].map((key) => [key, vote(key)]));
  };
}

function numberingOf(word: OfficeFile, properties: Properties, level: number): Look["numbering"] {
  const find = (parent: Element | undefined, name: string, key: string, value: string | undefined) =>
    children(parent, name).find((each) => attribute(each, key) === value);
  const root = word.partOfMain("numbering");
  const instance = find(root, "num", "numId", properties["numId.val"]);
  const list = find(root, "abstractNum", "abstractNumId", setting(instance, "abstractNumId"));
  const own = Number(properties["ilvl.val"] ?? 0);
  const definition = find(list, "lvl", "ilvl", String(own));
  const [format = "decimal", text] = [setting(definition, "numFmt"), setting(definition, "lvlText")];
  // A heading may count in a list of its own, where it is %1 whatever its depth.
  return text && format !== "bullet" ? { format, text: text.replace(`%${own + 1}`, `%${level + 1}`) } : undefined;
}

function lookOf(properties: Properties): Look {
  const size = Number(properties["sz.val"] ?? 20) / 2;
  const line = Number(properties["spacing.line"] ?? SINGLE_LINE);
  const characters = Number(properties["ind.firstLineChars"] ?? 0) / 100;
  const color = properties["color.val"] ?? "";
  return {
    font: properties["rFonts.ascii"] ?? "Times New Roman",
    eastAsiaFont: properties["rFonts.eastAsia"] || undefined,
    size,
    bold: isOn(properties["b.val"]),
    italic: isOn(properties["i.val"]),
    color: /^[\da-f]{6}$/i.test(color) ? `#${color.toLowerCase()}` : "#000000",
    align: ALIGNMENTS[properties["jc.val"] ?? ""] ?? "left",
    spaceBefore: points(properties["spacing.before"]),
    spaceAfter: points(properties["spacing.after"]),
    line:
      (properties["spacing.lineRule"] ?? "auto") === "auto"
        ? { multiple: Number((line / SINGLE_LINE).toFixed(2)) }
        : { exact: Math.max(line / TWIPS, size) },
    firstLineIndent: characters > 0 ? characters * size : points(properties["ind.firstLine"]),
  };
}

function pageOf(word: OfficeFile, body: Element | undefined): Fingerprint["page"] {
  const [size, margins] = [child(body, "sectPr", "pgSz"), child(body, "sectPr", "pgMar")];
  const margin = (side: string) => Math.abs(points(attribute(margins, side), 72));
  return {
    width: points(attribute(size, "w"), 595.3),
    height: points(attribute(size, "h"), 841.9),
    margins: { top: margin("top"), right: margin("right"), bottom: margin("bottom"), left: margin("left") },
    numbered: word
      .relations(word.main)
      .some(({ type, part }) => ["header", "footer"].includes(type) && /\bPAGE\b/.test(word.text(part))),
  };
}

export function fingerprintOf(word: OfficeFile): Fingerprint {
  const body = child(word.xml(word.main), "body");
  const styles = new Styles(word);
  const propertiesOf = propertiesByRole(body, styles);
  const [title, caption] = ["title", "caption"].map(propertiesOf).map((found) => found && lookOf(found));
  const main = propertiesOf("body text") ?? styles.resolved(styles.named("normal"));
  const headings: Look[] = [];
  for (let level = 0; level < 6; level++) {
    const found = propertiesOf(`heading ${level + 1}`);
    if (!found) break;
    headings.push({ ...lookOf(found), numbering: numberingOf(word, found, level) });
  }
  const text = runText(body);
  const chinese = (text.match(/\p{sc=Han}/gu)?.length ?? 0) > text.length / 5;
  const language = /^[a-z]{2,3}\b/.exec(main[chinese ? "lang.eastAsia" : "lang.val"] ?? "")?.[0] ?? "en";
  return {
    language: chinese && language !== "ja" ? "zh" : language,
    page: pageOf(word, body),
    body: lookOf(main),
    title,
    caption,
    headings,
  };
}
