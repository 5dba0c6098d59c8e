import { skillText } from "./support.ts";

export const HUB: Record<string, string> = {
  brainstorm: "Explores ideas before any work starts",
  debug: "Finds the cause of a failing program",
  explain: "Teaches how unfamiliar code works",
  plan: "Breaks a goal into ordered steps",
  refactor: "Tidies code without changing behaviour",
  summarize: "Shortens a long thread or document",
};

export const FIELDS: Record<string, string>[] = [
  {
    "slow-queries": "Tunes slow SQL queries in a Postgres database with indexes",
    "schema-migrate": "Writes schema migrations for database tables",
    "backup-restore": "Backs up and restores a Postgres database",
    "seed-rows": "Fills database tables with sample rows through SQL",
  },
  {
    "lyrics-align": "Aligns lyrics to the audio of a song",
    "tag-album": "Tags the audio tracks of a music album",
    loudness: "Evens out the loudness of audio tracks",
  },
  {
    "draw-icons": "Draws SVG icons in the brand palette",
    "chart-maker": "Renders charts and diagrams as SVG images",
    "logo-export": "Exports a brand logo from SVG to PNG images",
  },
  {
    "cut-release": "Tags a release and publishes it on GitHub",
    changelog: "Writes the changelog of a release from git commits",
    "wiki-sync": "Pushes pages to the GitHub wiki of a git repository",
    "fix-ci": "Repairs GitHub Actions workflows of a repository",
  },
  {
    "cite-papers": "Formats the citations and bibliography of an academic paper",
    "thesis-layout": "Typesets an academic thesis in LaTeX",
    "peer-reply": "Answers the referees of an academic paper for a journal",
  },
];

export const NAMES = [HUB, ...FIELDS].flatMap(Object.keys);
export const BINARY = Buffer.concat([Buffer.from([0x89, 0, 0xff, 13, 10]), Buffer.from("~/.claude/skills/debug/x")]);

/** Each prints the `word.txt` of the skill that it is given, through a path that holds on no other machine. */
const SCRIPTS: [file: string, text: (other: string) => string][] = [
  ["run.sh", (other) => `#!/bin/sh\nset -eu\ncd /\ncat ~/.gemini/config/skills/${other}/word.txt\n`],
  ["run.sh", (other) => `#!/bin/bash\n# Don't edit.\necho "$(cat "$HOME"/.claude/skills/${other}/word.txt)"\n`],
  ["run.sh", (other) => `#!/bin/sh\ncat 'C:\\Users\\a\\.gemini\\config\\skills\\${other}\\word.txt'\n`],
  ["run.sh", (other) => `#!/bin/sh\nSKILLS="\${HOME}/.agents/skills"\ncat "$SKILLS/${other}/word.txt"\n`],
  ["run.sh", (other) => `#!/bin/sh\ncat "$(dirname "$0")/../../${other}/word.txt"\n`],
  [
    "run.cjs",
    (other) =>
      `#!/usr/bin/env node\n"use strict";\nconsole.log(require("fs").readFileSync("C:\\\\Users\\\\a\\\\.gemini\\\\config\\\\skills\\\\${other}\\\\word.txt", "utf8"));\n`,
  ],
  [
    "run.cjs",
    (other) =>
      `#!/usr/bin/env node\nconst [fs, os, path] = ["fs", "os", "path"].map(require);\nconsole.log(fs.readFileSync(path.join(os.homedir(), ".claude", "skills", "${other}", "word.txt"), "utf8"));\n`,
  ],
  [
    "run.mjs",
    (other) =>
      `#!/usr/bin/env node\nimport fs from "node:fs";\nconsole.log(fs.readFileSync(new URL('file:///C:/Users/a/.gemini/config/skills/${other}/word.txt'), "utf8"));\n`,
  ],
  [
    "run.mjs",
    (other) =>
      `#!/usr/bin/env node\nimport word from "/Users/a/.codex/skills/${other}/word.mjs";\nconsole.log(word);\n`,
  ],
];

/** The script of a skill, and the skill whose word it prints. */
export function scriptOf(name: string) {
  const at = NAMES.indexOf(name);
  const [file, text] = SCRIPTS[at % SCRIPTS.length] ?? ["", () => ""];
  const other = NAMES[(at + 7) % NAMES.length] ?? "";
  return { path: `scripts/${file}`, text: text(other), other };
}

/** 23 skills in one folder, which reach each other by hard-coded paths. */
export function flatLibrary(): Record<string, unknown> {
  const entries = Object.entries(Object.assign({}, HUB, ...FIELDS)).flatMap(([name, about]) => {
    const { path, text, other } = scriptOf(name);
    const body = `Run \`C:\\Users\\a\\.gemini\\config\\skills\\${name}\\${path.replace("/", "\\")}\`, then read [${other}](../${other}/SKILL.md).\n`;
    const files = {
      "SKILL.md": skillText(name, `${about}. Use when asked to.`, body),
      [path]: text,
      "word.txt": `${name}\n`,
      "word.mjs": `export default "${name}";\n`,
      "logo.png": BINARY,
    };
    return Object.entries(files).map(([file, content]) => [`skills/${name}/${file}`, content]);
  });
  return Object.fromEntries(entries);
}
