import { clampChroma, converter, formatHex } from "culori/fn";
import * as z from "zod";
import { contrast, parseColor } from "../../../../../../lib/color.ts";

const Name = z.string().regex(/^[a-z\d][a-z\d-]*$/i);
const Color = z.string().refine((text) => parseColor(text) && !/^[\da-f]+$/i.test(text), "Not a CSS colour");
const Pixels = z.record(Name, z.number().positive());

export const Theme = z.strictObject({
  colors: z.strictObject({ light: z.record(Name, Color), dark: z.record(Name, Color).optional() }),
  /** What is drawn on what. */
  pairs: z
    .array(z.strictObject({ color: Name, on: z.array(Name).min(1), use: z.enum(["text", "large", "ui"]) }))
    .min(1),
  type: z.strictObject({
    families: z.record(Name, z.string().regex(/^[^;{}<>]+$/)),
    ratio: z.number().gt(1),
    lineHeight: z.number(),
    sizes: Pixels.and(z.object({ base: z.number().positive() })),
  }),
  space: Pixels.default({}),
  radius: Pixels.default({}),
});
export type Theme = z.infer<typeof Theme>;

/** WCAG 2.2, 1.4.3 and 1.4.11, at level AA. */
export const NEEDED = { text: 4.5, large: 3, ui: 3 };
export const SMALLEST_TEXT = 12;

const toOklch = (color: string) => ({ l: 0, c: 0, h: 0, ...converter("oklch")(parseColor(color)) });
const shade = (l: number, c: number, h: number) => formatHex(clampChroma({ mode: "oklch", l, c, h }, "oklch"));

/** The colour of the same hue, and the nearest lightness, that has the ratio on every background. */
export function nearestPassing(color: string, backgrounds: string[], ratio: number): string | undefined {
  const { l, c, h } = toOklch(color);
  for (let shift = 0; shift <= 1; shift += 0.005) {
    const found = [l - shift, l + shift]
      .filter((lightness) => lightness >= 0 && lightness <= 1.005)
      .map((lightness) => shade(Math.min(1, lightness), c, h))
      .find((candidate) => backgrounds.every((background) => contrast(candidate, background) >= ratio));
    if (found) return found;
  }
  return undefined;
}

function paletteOf(brand: string, dark: boolean): Record<string, string> {
  const { c, h } = toOklch(brand);
  // Greys take a trace of the brand's hue.
  const grey = (light: number, inDark: number) => shade(dark ? inDark : light, Math.min(c, dark ? 0.012 : 0.008), h);
  const [background, surface] = [dark ? grey(1, 0.18) : "#ffffff", grey(0.97, 0.24)];
  const passing = (color: string, ratio = NEEDED.text) => nearestPassing(color, [background, surface], ratio) ?? color;
  const status = (hue: number) => passing(shade(dark ? 0.75 : 0.55, 0.16, hue));
  const accent = passing(brand, dark ? 6 : NEEDED.text);
  const { l } = toOklch(accent);
  return {
    background,
    surface,
    text: grey(0.23, 0.94),
    "text-muted": passing(grey(0.5, 0.72)),
    divider: grey(0.9, 0.33),
    border: passing(grey(0.7, 0.5), NEEDED.ui),
    brand: formatHex(parseColor(brand)) ?? brand,
    accent,
    "accent-hover": shade(l + (l > 0.9 || (!dark && l > 0.3) ? -0.07 : 0.07), toOklch(accent).c, h),
    "on-accent": background,
    success: status(150),
    warning: status(70),
    danger: status(27),
  };
}

export function themeFrom(brand: string, ratio: number): Theme {
  const grounds = ["background", "surface"];
  const steps = ["sm", "base", "lg", "xl", "2xl", "3xl", "4xl"];
  const size = (step: number) => Math.max(SMALLEST_TEXT, Math.round(16 * ratio ** step));
  return {
    colors: { light: paletteOf(brand, false), dark: paletteOf(brand, true) },
    pairs: [
      ...["text", "text-muted", "accent", "accent-hover", "success", "warning", "danger"].map(
        (color) => ({ color, on: grounds, use: "text" }) as const,
      ),
      { color: "on-accent", on: ["accent", "accent-hover"], use: "text" },
      { color: "border", on: grounds, use: "ui" },
    ],
    type: {
      families: {
        body: 'system-ui, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif',
        mono: "ui-monospace, Menlo, Consolas, monospace",
      },
      ratio,
      lineHeight: 1.6,
      sizes: { base: 16, ...Object.fromEntries(steps.map((name, index) => [name, size(index - 1)])) },
    },
    space: { 1: 4, 2: 8, 3: 12, 4: 16, 6: 24, 8: 32, 12: 48 },
    radius: { sm: 4, md: 8, lg: 16 },
  };
}
