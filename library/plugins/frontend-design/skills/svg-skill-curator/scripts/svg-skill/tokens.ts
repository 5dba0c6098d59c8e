import { differenceCiede2000 } from "culori/fn";
import * as z from "zod";
import { normalFonts, type Use } from "./uses.ts";

const lengths = z.array(z.number().positive());

export const Tokens = z.object({
  colors: z.record(z.string(), z.string().regex(/^#[\da-f]{6}$/i, "Write a colour as #rrggbb")),
  fontFamilies: z.array(z.string().regex(/^[^<>&;{}]+$/)),
  fontSizes: lengths,
  strokeWidths: lengths,
  radii: lengths,
});
export type Tokens = z.infer<typeof Tokens>;

const LISTS = { "font-size": "fontSizes", "stroke-width": "strokeWidths", radius: "radii" } as const;

/** At 1, a value is as far from a token as a slip can be. Beyond that it is probably meant. */
function distance(kind: Use["kind"], a: string, b: string): number {
  if (a === b) return 0;
  // A pale fill is close to white, and is there to be told from it.
  if (kind === "color") return a === "#ffffff" || b === "#ffffff" ? 2 : differenceCiede2000()(a, b) / 4;
  if (kind === "font-family") return /mono|courier|consolas/i.test(a) === /mono|courier|consolas/i.test(b) ? 1 : 2;
  return Math.abs(Math.log(Number(a) / Number(b))) / Math.log(kind === "font-size" ? 1.12 : 1.4);
}

function valuesOf(tokens: Tokens, kind: Use["kind"]): string[] {
  if (kind === "color") return Object.values(tokens.colors).map((color) => color.toLowerCase());
  return kind === "font-family" ? tokens.fontFamilies.map(normalFonts) : tokens[LISTS[kind]].map(String);
}

/** The closest token, if it is close enough to be what was meant. */
export function tokenFor(tokens: Tokens, { kind, value }: Use): string | undefined {
  return valuesOf(tokens, kind)
    .filter((token) => distance(kind, value, token) <= 1)
    .sort((a, b) => distance(kind, value, a) - distance(kind, value, b))[0];
}

/** The commonest values become tokens, and rare ones near them are taken for its drift. */
export function proposeTokens(uses: Use[]): { tokens: Tokens; counts: string[][] } {
  const tally = new Map<string, { use: Use; times: number }>();
  for (const use of uses.filter(({ mendable }) => mendable)) {
    const key = `${use.kind} ${use.value}`;
    tally.set(key, { use, times: (tally.get(key)?.times ?? 0) + 1 });
  }
  const tokens: Tokens = { colors: {}, fontFamilies: [], fontSizes: [], strokeWidths: [], radii: [] };
  const counts = [...tally.values()]
    .sort((a, b) => a.use.kind.localeCompare(b.use.kind) || b.times - a.times)
    .map(({ use, times }) => {
      const near = tokenFor(tokens, use);
      const isRare = times === 1 || times * 2 < (tally.get(`${use.kind} ${near}`)?.times ?? 0);
      if (near && isRare) return [use.kind, use.value, `${times}×`, `near ${near}`];
      if (use.kind === "color") tokens.colors[`color-${Object.keys(tokens.colors).length + 1}`] = use.value;
      else if (use.kind === "font-family") tokens.fontFamilies.push(use.value);
      else tokens[LISTS[use.kind]].push(Number(use.value));
      return [use.kind, use.value, `${times}×`, "token"];
    });
  for (const list of Object.values(LISTS)) tokens[list].sort((a, b) => a - b);
  return { tokens, counts };
}
