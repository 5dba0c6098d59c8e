import type { Element } from "@xmldom/xmldom";
import { format } from "numfmt";
import { attribute, child, children, descendants, isTrue, runText } from "../../../../../../lib/office-file.ts";
import { DAYS_FROM_1900_TO_1904, unambiguous } from "./dates.ts";
import { tableLines } from "./slices.ts";

/** A title or name is either typed, or cached from a cell. */
const labelOf = (holder: Element | undefined) =>
  runText(holder) ||
  descendants(holder, "v")
    .map((each) => each.textContent)
    .join(" ");

/** One list of a chart's cached values, by index. Dates and percentages are stored as bare numbers. */
function valuesOf(list: Element, from1904: boolean): string[] {
  const pattern = unambiguous(attribute(list, "formatCode") ?? child(list, "formatCode")?.textContent ?? "General");
  const values: string[] = [];
  for (const point of children(list, "pt")) {
    const text = point.textContent?.trim() ?? "";
    const number = text ? Number(text) : Number.NaN;
    let shown = text;
    if (Number.isFinite(number) && pattern.startsWith("yyyy-"))
      shown = format(pattern, number + (from1904 ? DAYS_FROM_1900_TO_1904 : 0));
    else if (Number.isFinite(number) && /0%/.test(pattern)) shown = `${Number((number * 100).toPrecision(12))}%`;
    values[Number(attribute(point, "idx"))] = shown;
  }
  return values;
}

/** Reads the classic charts, and those that Office 2016 added, such as waterfalls, which keep their data apart. */
export function chartLines(chart: Element): string[] {
  const from1904 = isTrue(attribute(child(chart, "date1904"), "val"));
  const levelsOf = (holder: Element | undefined) =>
    [...new Set(descendants(holder, "pt").map((point) => point.parentNode as Element))].map((list) =>
      valuesOf(list, from1904),
    );
  const rows = [...descendants(chart, "ser"), ...descendants(chart, "series")].flatMap((series) => {
    const id = attribute(child(series, "dataId"), "val");
    const data = descendants(child(chart, "chartData"), "data").find((each) => attribute(each, "id") === id) ?? series;
    const first = (...names: string[]) => names.map((name) => child(data, name)).find(Boolean);
    // Categories come innermost first, and an outer one is given only where it starts.
    const [inner = [], ...outer] = levelsOf(first("cat", "xVal", "strDim"));
    const placeOf = (at: number) =>
      [inner[at], ...outer.map((level) => level.slice(0, at + 1).findLast(Boolean))]
        .filter(Boolean)
        .reverse()
        .join(" / ");
    const [[values = []], [sizes = []]] = [levelsOf(first("val", "yVal", "numDim")), levelsOf(first("bubbleSize"))];
    const name = labelOf(child(series, "tx"));
    return values.flatMap((value, at) => [[name, placeOf(at), sizes[at] ? `${value} (size ${sizes[at]})` : value]]);
  });
  // An axis title often holds the unit.
  const axes = children(child(chart, "chart", "plotArea"))
    .map((axis) => labelOf(child(axis, "title")))
    .filter(Boolean);
  const title = `Chart: ${labelOf(child(chart, "chart", "title"))}${axes.length > 0 ? ` (axes: ${axes.join("; ")})` : ""}`;
  return [title, "", ...tableLines([["series", "at", "value"], ...rows])];
}

/** SmartArt stores its points in the order in which they were made. Their connections give the order and nesting. */
export function diagramLines(model: Element | undefined): string[] {
  const unseen = new Map(children(child(model, "ptLst"), "pt").map((point) => [attribute(point, "modelId"), point]));
  const links = children(child(model, "cxnLst"), "cxn")
    .filter((link) => (attribute(link, "type") ?? "parOf") === "parOf")
    .sort((a, b) => Number(attribute(a, "srcOrd")) - Number(attribute(b, "srcOrd")));
  const visit = (id: string | undefined, depth: number): string[] => {
    const point = unseen.get(id);
    if (!unseen.delete(id)) return [];
    const text = descendants(point, "p").map(runText).join(" ").trim();
    const below = links
      .filter((link) => attribute(link, "srcId") === id)
      .flatMap((link) => visit(attribute(link, "destId"), text ? depth + 1 : depth));
    return text ? [`${"  ".repeat(depth)}- ${text}`, ...below] : below;
  };
  const roots = [...unseen].filter(([, point]) => attribute(point, "type") === "doc").map(([id]) => id);
  return [...roots, ...unseen.keys()].flatMap((id) => visit(id, 0));
}
