import { format } from "numfmt";
import { SaxesParser } from "saxes";
import { count } from "../../../../../../../src/core/text.ts";
import {
  attribute,
  child,
  children,
  descendants,
  isTrue,
  type OfficeFile,
  runText,
} from "../../../../../../lib/office-file.ts";
import { DAYS_FROM_1900_TO_1904, unambiguous } from "./dates.ts";
import { type Section, tableLines, tableRow } from "./slices.ts";

type Attributes = Record<string, string | undefined>;

interface Cell extends Attributes {
  value: string;
  formula?: string;
}

/** Formats that a file names by number alone (ECMA-376, 18.8.30). 27 to 36 and 50 to 58 are East Asian dates. */
function builtInFormat(id: number): string {
  if ([18, 19, 20, 21, 32, 33, 34, 35, 45, 47, 55, 56].includes(id)) return "h:mm";
  if (id === 22) return "d h:mm";
  if ((id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58)) return "d";
  const plain = { 1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 46: "[h]:mm:ss" };
  return plain[id as keyof typeof plain] ?? "General";
}

/** Streams a part, since a sheet can be hundreds of megabytes. `close` gets each element with its own text. */
function scan(book: OfficeFile, part: string, close: (name: string, attributes: Attributes, text: string) => void) {
  const parser = new SaxesParser();
  let text = "";
  let phonetic = false;
  parser.on("opentag", ({ name }) => {
    text = "";
    phonetic ||= name.endsWith("rPh");
  });
  parser.on("text", (piece) => {
    text += piece;
  });
  parser.on("closetag", ({ name, attributes }) => {
    if (!phonetic) close(name.slice(name.indexOf(":") + 1), attributes, text);
    phonetic &&= !name.endsWith("rPh");
  });
  parser.on("error", (error) => {
    throw book.fault(`is damaged in ${part} (${error.message}).`);
  });
  parser.write(book.text(part));
}

function cellReader(book: OfficeFile, formulas: boolean): (cell: Cell) => string {
  const strings: string[] = [];
  let pending = "";
  scan(book, book.related(book.main, "sharedStrings") ?? "", (name, _, text) => {
    if (name === "t") pending += text;
    if (name !== "si") return;
    strings.push(pending);
    pending = "";
  });
  const styles = book.partOfMain("styles");
  const custom = children(child(styles, "numFmts"));
  const patterns = children(child(styles, "cellXfs")).map((style) => {
    const id = attribute(style, "numFmtId");
    const own = custom.find((each) => attribute(each, "numFmtId") === id);
    return unambiguous(attribute(own, "formatCode") ?? builtInFormat(Number(id)));
  });
  const from1904 = isTrue(attribute(child(book.xml(book.main), "workbookPr"), "date1904"));

  const shown = ({ value, t: type = "n", s: style }: Cell): string => {
    if (type === "s") return strings[Number(value)] ?? "";
    if (type === "b") return value === "1" ? "TRUE" : "FALSE";
    if (type !== "n" || value === "") return value;
    const pattern = patterns[Number(style ?? 0)] ?? "General";
    if (pattern.startsWith("yyyy-")) return format(pattern, Number(value) + (from1904 ? DAYS_FROM_1900_TO_1904 : 0));
    if (formulas || pattern.toLowerCase() === "general") return String(Number(Number(value).toPrecision(15)));
    return format(pattern, Number(value), { throws: false, invalid: value }).trim();
  };
  return (cell) => {
    const text = shown(cell).replace(/_x([\dA-F]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
    if (cell.formula === undefined || !(formulas || text === "")) return text;
    return formulas || cell.t !== "str" ? `${text} \`=${cell.formula}\``.trim() : text;
  };
}

const columnName = (index: number): string =>
  (index >= 26 ? columnName(Math.floor(index / 26) - 1) : "") + String.fromCharCode(65 + (index % 26));
const columnIndex = (address: string) =>
  [...address.replace(/\d/g, "")].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1;

function readSheet(book: OfficeFile, part: string, textOf: (cell: Cell) => string) {
  const rows: { label: string; cells: Map<number, string> }[] = [];
  const merged: string[] = [];
  const hiddenColumns: [first: number, last: number][] = [];
  const sharedAt = new Map<string | undefined, string | undefined>();
  let cells = new Map<number, string>();
  let cell: Cell = { value: "" };
  let column = -1;
  let row = 0;
  scan(book, part, (name, attributes, text) => {
    if (name === "v" || name === "t") cell.value += text;
    else if (name === "f") {
      if (text) sharedAt.set(attributes.si, attributes.ref);
      cell.formula = text || `(filled across ${sharedAt.get(attributes.si)})`;
    } else if (name === "mergeCell") merged.push(attributes.ref ?? "");
    else if (name === "col" && isTrue(attributes.hidden))
      hiddenColumns.push([Number(attributes.min) - 1, Number(attributes.max) - 1]);
    else if (name === "c") {
      column = attributes.r ? columnIndex(attributes.r) : column + 1;
      const shown = textOf({ t: attributes.t, s: attributes.s, ...cell });
      if (shown) cells.set(column, shown);
      cell = { value: "" };
    } else if (name === "row") {
      row = Number(attributes.r ?? row + 1);
      if (cells.size > 0) rows.push({ label: isTrue(attributes.hidden) ? `${row} (hidden)` : `${row}`, cells });
      cells = new Map();
      column = -1;
    }
  });
  return { rows, merged, hiddenColumns };
}

export function readWorkbook(book: OfficeFile, formulas: boolean): Section[] {
  const textOf = cellReader(book, formulas);
  return children(child(book.xml(book.main), "sheets")).map((sheet) => {
    const part = book.related(book.main, attribute(sheet, "id")) ?? "";
    const { rows, merged, hiddenColumns } = readSheet(book, part, textOf);
    const used = new Set<number>();
    for (const { cells } of rows) for (const column of cells.keys()) used.add(column);
    const columns = [...used].sort((a, b) => a - b);
    const toLine = ({ label, cells }: (typeof rows)[number]) =>
      tableRow([label, ...columns.map((column) => cells.get(column) ?? "")]);

    const hidden = (attribute(sheet, "state") ?? "visible") === "visible" ? "" : ", hidden";
    const title = `## Sheet: ${attribute(sheet, "name")} (${count(rows.length, "row")}${hidden})`;
    const labelOf = (column: number) =>
      columnName(column) +
      (hiddenColumns.some(([first, last]) => column >= first && column <= last) ? " (hidden)" : "");
    const head = [title, "", ...tableLines([["row", ...columns.map(labelOf)]])];
    // A title often sits above the header, so the header is taken to be the first of the fullest early rows.
    const header = rows.slice(0, 10).sort((a, b) => b.cells.size - a.cells.size)[0];
    const notes = [
      ...(merged.length > 0 ? [`Merged: ${merged.join(", ")}`] : []),
      ...descendants(book.xml(book.related(part, "comments")), "comment").map(
        (comment) => `Comment on ${attribute(comment, "ref")}: ${runText(comment)}`,
      ),
    ];
    if (!header) return { title, lines: [title, "", ...notes] };
    return { title, lines: [...head, ...rows.map(toLine), "", ...notes], resume: [...head, toLine(header)].join("\n") };
  });
}
