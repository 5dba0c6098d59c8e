import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { expect } from "vitest";
import type { Machine } from "../../support/machine.ts";
import { FIXTURES, sh } from "./skill.ts";

/** LibreOffice stands in for Word and Excel: it makes, saves and draws the files. */
export const office = (on: Machine, format: string, file: string, folder = ".") =>
  sh(on, `soffice --headless --convert-to ${format} --outdir ${folder} "${file}"`);

export async function copyReport(on: Machine) {
  cpSync(join(FIXTURES, "report"), on.home, { recursive: true });
  await sh(on, "ffmpeg -v error -f lavfi -i testsrc=s=320x160 -frames:v 1 trend.png");
}

export const partsOf = (on: Machine, file: string) => unzipSync(readFileSync(join(on.home, file)));
export const partOf = (on: Machine, file: string, part: string) => strFromU8(partsOf(on, file)[part]!);

/** Adds a text box to a paragraph, and saves the file as a word processor does. */
export async function addTextBox(on: Machine, from: string, to: string, text: string) {
  const box = `<v:textbox><w:txbxContent><w:p><w:r><w:t>${text}</w:t></w:r></w:p></w:txbxContent></v:textbox>`;
  editWord(on, from, to, [["</w:r></w:p>", `</w:r><w:r><w:pict><v:shape>${box}</v:shape></w:pict></w:r></w:p>`]]);
  await office(on, "docx", to, "saved");
  await sh(on, `mv saved/${to} .`);
}

/** Copies a Word file with replacements in its XML. Each must match in one of the parts. */
export function editWord(on: Machine, from: string, to: string, replacements: [string | RegExp, string][]) {
  const parts = partsOf(on, from);
  for (const [old, text] of replacements) {
    const part = ["document", "footnotes", "comments"]
      .map((name) => `word/${name}.xml`)
      .find((name) => strFromU8(parts[name]!).replace(old, text) !== strFromU8(parts[name]!));
    expect(part, `no match for ${old}`).toBeDefined();
    parts[part!] = strToU8(strFromU8(parts[part!]!).replace(old, text));
  }
  writeFileSync(join(on.home, to), zipSync(parts));
}
