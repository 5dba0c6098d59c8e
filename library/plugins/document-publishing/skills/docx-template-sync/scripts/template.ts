import { jsonText } from "../../../../../../src/core/text.ts";
import { helper, inScratch } from "../../../../../lib/helper.ts";
import { readJson } from "../../../../../lib/json.ts";
import { openWord } from "../../../../../lib/office-file.ts";
import { save, saveDraft, WRITE, type Writing } from "../../../../../lib/save.ts";
import { Fingerprint, fingerprintOf } from "./template/fingerprint.ts";
import { makeReference } from "./template/reference.ts";
import { typstTemplate } from "./template/typst.ts";

const describe = (file: string) => jsonText(fingerprintOf(openWord(file)));

helper((program) => {
  program
    .command("fingerprint <sample.docx> <style.json>")
    .description("measure how a Word file looks")
    .option(...WRITE)
    .action((sample: string, output: string, options: Writing) => save(output, describe(sample), options));

  program
    .command("reference <sample.docx> <style.json> <reference.docx>")
    .description("make a reference docx for pandoc, with the sample's look and none of its text")
    .option(...WRITE)
    .action((sample: string, style: string, output: string, options: Writing) =>
      inScratch((folder) => {
        saveDraft(output, makeReference(openWord(sample), readJson(style, Fingerprint), folder), describe, options);
      }),
    );

  program
    .command("typst <style.json> <template.typ>")
    .description("make a Typst template")
    .option(...WRITE)
    .action((style: string, output: string, options: Writing) =>
      save(output, typstTemplate(readJson(style, Fingerprint)), options),
    );
});
