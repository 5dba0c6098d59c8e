import { basename, join, resolve } from "node:path";
import { RoostError } from "../../../../../../src/core/errors.ts";
import { jsonText, lineAt, table } from "../../../../../../src/core/text.ts";
import { applyEdits, type Edit } from "../../../../../../src/skills/edits.ts";
import { filesAt } from "../../../../../lib/folders.ts";
import { helper, reportFaults } from "../../../../../lib/helper.ts";
import { readInput } from "../../../../../lib/input.ts";
import { readJson } from "../../../../../lib/json.ts";
import { save, WRITE, type Writing } from "../../../../../lib/save.ts";
import { proposeTokens, Tokens, tokenFor } from "./svg-skill/tokens.ts";
import { usesIn } from "./svg-skill/uses.ts";

function drawingsAt(paths: string[]): string[] {
  const files = paths.flatMap((path) => filesAt(path, /\.svg$/i));
  if (files.length > 0) return files;
  throw new RoostError("no-drawings", `There is no SVG file in ${paths.join(" or ")}.`, "Check the path.");
}

function skillText(name: string, project: string): string {
  const description = `Draws and edits diagrams in the house style of ${project}. Use when an SVG is added to or changed in this project.`;
  return `---
name: ${name}
description: ${JSON.stringify(description)}
---

# Diagrams for ${project}

1. Read [tokens.json](tokens.json). Take every colour, font, text size, stroke width and corner radius from it. A colour's name says what it is for.
2. If the drawing needs a value that is not there, ask before adding a token. Never use it in one file alone.
3. Give the drawing a \`viewBox\` and a \`<title>\`, and keep text at 12 px or more as it is shown.
4. Check the rendering with the svg-designer skill, and the tokens with svg-skill-curator.

## Conventions
`;
}

/** The spaces in a font's name need no quotes, which would clash with an attribute's own. A digit does. */
const fontList = (list: string) =>
  list.replace(/[^, ][^,]*/g, (name) => (/\b\d/.test(name) ? `&quot;${name}&quot;` : name));

function mendDrift(file: string, tokens: Tokens, options: Writing): string[] {
  const svg = readInput(file);
  const edits: Edit[] = [];
  const faults = usesIn(svg).flatMap((use) => {
    const token = tokenFor(tokens, use);
    if (token === use.value) return [];
    const found = `${file}:${lineAt(svg, use.start)}: ${use.kind} ${use.value}`;
    if (!token || !use.mendable) return [`${found} has no token to take its place. Choose one, or add it.`];
    edits.push({ ...use, text: use.kind === "font-family" ? fontList(token) : token });
    return options.write ? [] : [`${found} should be ${token}`];
  });
  if (edits.length > 0) save(file, applyEdits(svg, edits), options);
  return faults;
}

helper((program) => {
  program
    .command("scaffold <skill-folder> <drawings...>")
    .description("make a project's SVG skill, with tokens taken from its drawings")
    .requiredOption("--project <name>", "the project's name, for the skill's description")
    .option(...WRITE)
    .action((folder: string, paths: string[], options: Writing & { project: string }) => {
      const name = basename(resolve(folder));
      if (!/^[a-z\d]+(-[a-z\d]+)*$/.test(name)) {
        throw new RoostError(
          "bad-name",
          `"${name}" cannot name a skill.`,
          "Use lower-case letters, digits and hyphens.",
        );
      }
      const { tokens, counts } = proposeTokens(drawingsAt(paths).flatMap((file) => usesIn(readInput(file))));
      console.log(table(counts));
      save(join(folder, "tokens.json"), jsonText(tokens), options);
      save(join(folder, "SKILL.md"), skillText(name, options.project), options);
    });

  program
    .command("drift <tokens.json> <drawings...>")
    .description("find values that are not tokens, and mend those that are near one")
    .option(...WRITE)
    .action((file: string, paths: string[], options: Writing) => {
      const tokens = readJson(file, Tokens);
      reportFaults(drawingsAt(paths).flatMap((drawing) => mendDrift(drawing, tokens, options)));
    });
});
