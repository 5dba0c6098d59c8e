import { contrast, formatRatio } from "../../../../../../lib/color.ts";
import { NEEDED, nearestPassing, SMALLEST_TEXT, type Theme } from "./theme.ts";

export function contrastFaults({ colors, pairs }: Theme): string[] {
  return Object.entries(colors).flatMap(([mode, own]) => {
    // As in the CSS, a colour that dark mode does not set keeps its light value.
    const palette = { ...colors.light, ...own };
    return pairs.flatMap(({ color, on, use }) => {
      const unknown = [color, ...on].filter((name) => !palette[name]);
      if (unknown.length > 0) return [`${mode}: a pair names ${unknown.join(" and ")}, which is not a colour here`];
      const [value = "", ...grounds] = [color, ...on].map((name) => palette[name] ?? "");
      return grounds.flatMap((ground, index) => {
        const ratio = contrast(value, ground);
        if (ratio >= NEEDED[use]) return [];
        const cure = nearestPassing(value, grounds, NEEDED[use]);
        const advice = cure ? `${cure} would pass` : "change the background";
        return [`${mode}: ${color} on ${on[index]} is ${formatRatio(ratio)} and needs ${NEEDED[use]}:1; ${advice}`];
      });
    });
  });
}

export function typeFaults({ type: { sizes, ratio, lineHeight } }: Theme): string[] {
  const faults: string[] = [];
  if (sizes.base < 16) faults.push(`type: base is ${sizes.base} px; body text needs 16`);
  if (lineHeight < 1.5) faults.push(`type: lineHeight is ${lineHeight}; body text needs 1.5`);
  const taken = new Map<number, string>();
  for (const [name, size] of Object.entries(sizes)) {
    const step = Math.round(Math.log(size / sizes.base) / Math.log(ratio));
    const expected = Math.max(SMALLEST_TEXT, sizes.base * ratio ** step);
    if (size < SMALLEST_TEXT) faults.push(`type: ${name} is ${size} px, under ${SMALLEST_TEXT}`);
    else if (Math.abs(size - expected) > Math.max(0.5, expected * 0.02)) {
      faults.push(`type: ${name} is ${size} px, off the ${ratio} scale; the nearest step is ${Math.round(expected)}`);
    } else if (taken.has(step)) faults.push(`type: ${name} and ${taken.get(step)} are the same step`);
    taken.set(step, name);
  }
  return faults;
}
