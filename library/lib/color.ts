import {
  converter,
  formatHex,
  modeHsl,
  modeLab65,
  modeLrgb,
  modeOklab,
  modeOklch,
  modeRgb,
  parse,
  useMode,
  wcagContrast,
} from "culori/fn";
import { quietly } from "../../src/core/errors.ts";

for (const mode of [modeRgb, modeLrgb, modeHsl, modeLab65, modeOklab, modeOklch]) useMode(mode as typeof modeRgb);

export function parseColor(text: string) {
  // culori throws on some malformed functions, and returns undefined on others.
  return quietly(() => converter("rgb")(parse(text.trim().toLowerCase())));
}

/** The colour that is seen when these are laid on white, the last on top. */
export function flatten(layers: string[]): string {
  let seen = { r: 1, g: 1, b: 1 };
  for (const color of layers.flatMap((layer) => parseColor(layer) ?? [])) {
    const mix = (channel: "r" | "g" | "b") => seen[channel] + (color[channel] - seen[channel]) * (color.alpha ?? 1);
    seen = { r: mix("r"), g: mix("g"), b: mix("b") };
  }
  return formatHex({ mode: "rgb", ...seen });
}

/** The WCAG 2 ratio, from 1 to 21. */
export function contrast(foreground: string, background: string): number {
  return wcagContrast(flatten([background, foreground]), flatten([background]));
}

/** Rounded down, since 4.499 does not meet 4.5. */
export const formatRatio = (ratio: number) => `${(Math.floor(ratio * 100) / 100).toFixed(2)}:1`;
