import { InvalidArgumentError } from "commander";
import { jsonText } from "../../../../../../src/core/text.ts";
import { parseColor } from "../../../../../lib/color.ts";
import { helper, reportFaults } from "../../../../../lib/helper.ts";
import { readJson } from "../../../../../lib/json.ts";
import { save, WRITE, type Writing } from "../../../../../lib/save.ts";
import { contrastFaults, typeFaults } from "./theme/check.ts";
import { Theme, themeFrom } from "./theme/theme.ts";

function colorOption(text: string): string {
  if (!parseColor(text)) throw new InvalidArgumentError("Give a CSS colour, such as '#0f766e'.");
  return text;
}

function ratioOption(text: string): number {
  if (!(Number(text) >= 1.1 && Number(text) <= 2)) throw new InvalidArgumentError("Give a number from 1.1 to 2.");
  return Number(text);
}

function cssOf({ colors, type, space, radius }: Theme): string {
  const variables = (prefix: string, values: Record<string, string | number>) =>
    Object.entries(values).map(
      ([name, value]) => `--${prefix}-${name}: ${typeof value === "number" ? `${value / 16}rem` : value};`,
    );
  const block = (selector: string, lines: string[]) => [`${selector} {`, ...lines.map((line) => `  ${line}`), "}"];
  const root = block(":root", [
    "color-scheme: light;",
    ...variables("color", colors.light),
    ...variables("font", type.families),
    ...variables("text", type.sizes),
    `--line-height: ${type.lineHeight};`,
    ...variables("space", space),
    ...variables("radius", radius),
  ]);
  const dark = ["color-scheme: dark;", ...variables("color", colors.dark ?? {})];
  const darkBlocks = [
    block("@media (prefers-color-scheme: dark)", block(':root:not([data-theme="light"])', dark)),
    block(':root[data-theme="dark"]', dark),
  ];
  const parts = [
    ["/* Made from the theme's tokens. Edit those, not this file. */"],
    root,
    ...(colors.dark ? darkBlocks : []),
  ];
  return `${parts.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

helper((program) => {
  program
    .command("new <theme.json>")
    .description("derive light and dark tokens from one colour")
    .requiredOption("--brand <color>", "the brand's colour", colorOption)
    .option("--ratio <number>", "the step of the type scale", ratioOption, 1.25)
    .option(...WRITE)
    .action((file: string, options: Writing & { brand: string; ratio: number }) =>
      save(file, jsonText(themeFrom(options.brand, options.ratio)), options),
    );

  program
    .command("check <theme.json>")
    .description("check contrast and the type scale")
    .action((file: string) => {
      const theme = readJson(file, Theme);
      reportFaults([...contrastFaults(theme), ...typeFaults(theme)]);
    });

  program
    .command("css <theme.json> <theme.css>")
    .description("write the tokens as CSS variables")
    .option(...WRITE)
    .action((file: string, output: string, options: Writing) => save(output, cssOf(readJson(file, Theme)), options));
});
