import { formatHex } from "culori/fn";
import { parseColor } from "../../../../../../lib/color.ts";

export type Kind = "color" | "font-family" | "font-size" | "stroke-width" | "radius";

/** One place where a drawing sets something that the tokens govern. */
export interface Use {
  kind: Kind;
  /** Normalised: a colour as #rrggbb, a length as a number of pixels, a font list without quotes. */
  value: string;
  start: number;
  end: number;
  /** False where the value cannot simply be swapped for a token, as with a translucent colour. */
  mendable: boolean;
}

const PROPERTY =
  "(?<![\\w:-])(fill|stroke|(?:stop-|flood-)?color|font-family|font-size|stroke-width|r[xy]|font|--[\\w-]+)";
const ATTRIBUTE = new RegExp(`\\s${PROPERTY}\\s*=\\s*(?:"([^"]*)"|'([^']*)')`, "dg");
const DECLARATION = new RegExp(`${PROPERTY}\\s*:\\s*((?:&\\w+;|[^;{}!])*[^;{}!\\s])`, "dg");
const MARKUP = /<!--[\s\S]*?-->|<style\b[^>]*>([\s\S]*?)<\/style>|<(\w+)(?:"[^"]*"|'[^']*'|[^<>"'])*>/dg;

export const normalFonts = (list: string) =>
  list
    .replace(/["']|&quot;|&apos;/g, "")
    .split(",")
    .map((name) => name.trim())
    .join(", ");

function classify(property: string, text: string, start: number, tag?: string): Use[] {
  const place = { start, end: start + text.length, mendable: true };
  if (/^(inherit|var\()/.test(text)) return [];
  if (property === "font-family") return [{ kind: property, value: normalFonts(text), ...place }];
  if (property === "font") {
    const [, size, family] = /([\d.]+px)(?:\/\S+)?\s+(.+)$/.exec(text) ?? [];
    if (!size || !family) return [];
    return [
      ...classify("font-size", size, start + text.indexOf(size)),
      ...classify("font-family", family, start + text.length - family.length),
    ];
  }
  if (/^(font-size|stroke-width|r[xy])$/.test(property)) {
    const kind = property.startsWith("r") ? "radius" : (property as Kind);
    const pixels = Number(text.replace(/px$/, ""));
    if (pixels === 0 || (kind === "radius" && tag !== "rect")) return [];
    // The unit stays, since CSS needs it.
    if (pixels > 0) return [{ kind, value: String(pixels), ...place, end: start + text.replace(/px$/, "").length }];
    return [{ kind, value: text, ...place, mendable: false }];
  }
  // culori takes bare digits for a hex colour, and CSS does not.
  const color = /^[\da-f]+$/i.test(text) ? undefined : parseColor(text);
  if (!color || color.alpha === 0) return [];
  return [{ kind: "color", value: formatHex(color), ...place, mendable: (color.alpha ?? 1) === 1 }];
}

/** Found in the text, not in a parsed tree, so that mending changes those values and nothing else. */
export function usesIn(svg: string): Use[] {
  const scan = (pattern: RegExp, text: string, offset: number, tag?: string) =>
    [...text.matchAll(pattern)].flatMap((match) => {
      const group = match[2] === undefined ? 3 : 2;
      return classify(match[1] ?? "", match[group] ?? "", offset + (match.indices?.[group]?.[0] ?? 0), tag);
    });
  return [...svg.matchAll(MARKUP)].flatMap((match) => {
    const [whole, sheet, tag] = match;
    if (sheet) return scan(DECLARATION, sheet, match.indices?.[1]?.[0] ?? 0);
    if (!tag) return [];
    const style = /\sstyle\s*=\s*(["'])(.*?)\1/ds.exec(whole);
    const inline = scan(DECLARATION, style?.[2] ?? "", match.index + (style?.indices?.[2]?.[0] ?? 0), tag);
    return [...scan(ATTRIBUTE, whole, match.index, tag), ...inline];
  });
}
