import type { Element } from "@xmldom/xmldom";
import {
  attribute,
  child,
  children,
  descendants,
  type OfficeFile,
  runText,
} from "../../../../../../lib/office-file.ts";
import { chartLines, diagramLines } from "./graphics.ts";
import { type Section, tableLines } from "./slices.ts";

const FURNITURE = ["sldNum", "dt", "ftr", "hdr", "sldImg"];

const placeholderOf = (shape: Element) => attribute(child(shape, "nvSpPr", "nvPr", "ph"), "type") ?? "";
const isTitle = (shape: Element) => ["title", "ctrTitle"].includes(placeholderOf(shape));

function paragraphText(deck: OfficeFile, part: string, paragraph: Element): string {
  return children(paragraph)
    .map((piece) => {
      const id = attribute(child(piece, "rPr", "hlinkClick"), "id");
      const link = id && deck.relations(part).find((relation) => relation.id === id)?.target;
      return piece.localName === "br" ? " " : link ? `[${runText(piece)}](${link})` : runText(piece);
    })
    .join("");
}

function shapeLines(deck: OfficeFile, part: string, shape: Element): string[] {
  const textOf = (paragraph: Element) => paragraphText(deck, part, paragraph);
  const bullets = (root: Element | undefined) =>
    descendants(root, "p")
      .filter((paragraph) => runText(paragraph).trim())
      .map((each) => `${"  ".repeat(Number(attribute(child(each, "pPr"), "lvl") ?? 0))}- ${textOf(each)}`);
  const linked = (name: string, key: string) =>
    deck.xml(deck.related(part, attribute(descendants(shape, name)[0], key)));

  switch (shape.localName) {
    case "spTree":
    case "grpSp":
    case "Choice":
      return children(shape).flatMap((each) => shapeLines(deck, part, each));
    case "AlternateContent":
      return children(shape, "Choice").flatMap((each) => shapeLines(deck, part, each));
    case "sp":
      return isTitle(shape) || FURNITURE.includes(placeholderOf(shape)) ? [] : [...bullets(shape), ""];
    case "pic": {
      const image = deck.related(part, attribute(descendants(shape, "blip")[0], "embed"));
      return [`![${attribute(child(shape, "nvPicPr", "cNvPr"), "descr") ?? ""}](${image ?? ""})`, ""];
    }
    case "graphicFrame": {
      const cellText = (cell: Element) => descendants(cell, "p").map(textOf).join("\n");
      const rows = descendants(shape, "tr").map((row) => children(row, "tc").map(cellText));
      if (rows.length > 0) return [...tableLines(rows), ""];
      const chart = linked("chart", "id");
      return [...(chart ? chartLines(chart) : diagramLines(linked("relIds", "dm"))), ""];
    }
    default:
      return [];
  }
}

export function readPresentation(deck: OfficeFile): Section[] {
  const linesOf = (part: string | undefined) => {
    const tree = child(deck.xml(part), "cSld", "spTree");
    return part && tree ? shapeLines(deck, part, tree) : [];
  };
  return children(child(deck.xml(deck.main), "sldIdLst")).map((entry, index) => {
    const part = deck.related(deck.main, attribute(entry, "id")) ?? "";
    const slide = deck.xml(part);
    const titles = descendants(slide, "sp").filter(isTitle);
    const name = titles
      .flatMap((shape) => descendants(shape, "p").map((each) => paragraphText(deck, part, each)))
      .join(" ");
    const hidden = ["0", "false"].includes(attribute(slide, "show") ?? "") ? " (hidden)" : "";
    const title = `## Slide ${index + 1}${hidden}${name && `: ${name}`}`;
    const notes = linesOf(deck.related(part, "notesSlide")).filter(Boolean);
    const quoted = notes.map((line) => line.replace(/^\s*- /, "> Notes: "));
    return { title, lines: [title, "", ...linesOf(part), ...quoted] };
  });
}
