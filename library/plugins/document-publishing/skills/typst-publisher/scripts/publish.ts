import { join } from "node:path";
import { helper, inScratch, previewFolder, reportFaults } from "../../../../../lib/helper.ts";
import { existing } from "../../../../../lib/input.ts";
import { saveDraft, WRITE, type Writing } from "../../../../../lib/save.ts";
import { run } from "../../../../../lib/tools.ts";
import { compile } from "../../../../../lib/typst.ts";
import { missingGlyphs, pdfText, textAtEdges, textLost, wordText } from "./publish/checks.ts";
import { type WordOptions, writeWord } from "./publish/word.ts";

helper((program) => {
  program
    .command("pdf <source.typ> <output.pdf>")
    .description("compile, check, and draw each page as a PNG")
    .option(...WRITE)
    .action((source: string, output: string, options: Writing) =>
      inScratch((folder) => {
        const draft = join(folder, "draft.pdf");
        const warnings = compile(source, draft);
        const previews = previewFolder();
        run("typst", ["compile", "--ppi=80", existing(source), join(previews, "page-{0p}.png")]);
        const faults = [...warnings, ...missingGlyphs(source, folder), ...textAtEdges(draft)];
        saveDraft(output, draft, pdfText, options);
        console.log(`Pages to look at: ${previews}`);
        reportFaults(faults);
      }),
    );

  program
    .command("docx <source.typ> <output.docx>")
    .description("export to Word, and check it against what Typst sets")
    .option("--reference <reference.docx>", "the file whose styles to use")
    .option("--csl <style.csl>", "the citation style")
    .option(...WRITE)
    .action((source: string, output: string, options: Writing & WordOptions) =>
      inScratch((folder) => {
        const [pdf, draft] = [join(folder, "draft.pdf"), join(folder, "draft.docx")];
        compile(source, pdf);
        const faults = [...writeWord(source, draft, options), ...textLost(pdf, draft)];
        saveDraft(output, draft, wordText, options);
        reportFaults(faults);
      }),
    );
});
