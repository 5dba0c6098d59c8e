import { RoostError } from "../../../../../../src/core/errors.ts";
import { count } from "../../../../../../src/core/text.ts";
import { helper, positiveInteger } from "../../../../../lib/helper.ts";
import { OfficeFile } from "../../../../../lib/office-file.ts";
import { readDocument } from "./office/document.ts";
import { readPresentation } from "./office/presentation.ts";
import { type Section, slice } from "./office/slices.ts";
import { readWorkbook } from "./office/workbook.ts";

interface Options {
  size: number;
  formulas?: boolean;
  slice: number;
}

function sectionsOf(file: string, { formulas = false }: Options): Section[] {
  const office = new OfficeFile(file);
  const kind = office.xml(office.main)?.localName;
  if (kind === "workbook") return readWorkbook(office, formulas);
  if (kind === "presentation") return readPresentation(office);
  return readDocument(file);
}

helper((program) => {
  const command = (name: string) =>
    program
      .command(`${name} <file>`)
      .option("--size <characters>", "the size of a slice", positiveInteger, 12_000)
      .option("--formulas", "in sheets, show formulas and unrounded values");

  command("outline")
    .description("list the headings, sheets or slides, and the slices that hold them")
    .action((file: string, options: Options) => {
      const { slices, places } = slice(sectionsOf(file, options), options.size);
      console.log(`${file}: ${count(slices.length, "slice")}`);
      for (const { title, first, last } of places) console.log(`${first}${last > first ? `-${last}` : ""}\t${title}`);
    });

  command("read")
    .description("print one slice as markdown")
    .option("--slice <number>", "which slice", positiveInteger, 1)
    .action((file: string, options: Options) => {
      const { slices } = slice(sectionsOf(file, options), options.size);
      const text = slices[options.slice - 1];
      if (text === undefined) throw new RoostError("no-slice", `${file} has ${count(slices.length, "slice")}.`);
      console.log(`${text.trim()}\n\n<!-- slice ${options.slice} of ${slices.length} -->`);
    });
});
