import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { count, lineAt } from "../../../../../../src/core/text.ts";
import { applyEdits } from "../../../../../../src/skills/edits.ts";
import { helper, inScratch } from "../../../../../lib/helper.ts";
import {
  attribute,
  child,
  children,
  descendants,
  type OfficeFile,
  openWord,
  runText,
  textInBoxes,
} from "../../../../../lib/office-file.ts";
import type { PandocDocument } from "../../../../../lib/pandoc.ts";
import { save, saveDraft, WRITE, type Writing } from "../../../../../lib/save.ts";
import { run } from "../../../../../lib/tools.ts";
import { merge } from "./archive/merge.ts";
import { asides, paragraphsOf } from "./archive/paragraphs.ts";
import { readSource } from "./archive/source.ts";

/** Word fills in a table of contents by itself, so it is neither an edit nor text. Returns whether there was one. */
function dropContents(word: OfficeFile): boolean {
  const tables = descendants(word.xml(word.main), "sdt").filter(
    (control) => attribute(child(control, "sdtPr", "docPartObj", "docPartGallery"), "val") === "Table of Contents",
  );
  for (const table of tables) table.parentNode?.removeChild(table);
  return tables.length > 0;
}

function readWord(file: string) {
  const word = openWord(file);
  dropContents(word);
  const flags = ["--from=docx", "--to=json", "--track-changes=accept"];
  const tree = inScratch((folder) => run("pandoc", [...flags, word.saveAs(join(folder, "plain.docx"))]));
  const { meta, blocks } = JSON.parse(tree) as PandocDocument;
  const front = ["title", "subtitle", "author", "date", "abstract"].map((name) => ({ t: "Para", c: meta[name] }));
  return {
    paragraphs: [...asides(front), ...paragraphsOf(blocks)],
    boxes: textInBoxes(word),
    comments: children(word.partOfMain("comments"), "comment").map((comment) => {
      const id = attribute(comment, "id");
      const mark = descendants(word.xml(word.main), "commentReference").find((each) => attribute(each, "id") === id);
      const near = runText(mark?.parentNode?.parentNode as typeof mark);
      return `Comment by ${attribute(comment, "author")}: ${runText(comment)}\n  on: ${near}`;
    }),
  };
}

function mergeInto(source: string, sent: string, edited: string, options: Writing): void {
  const [before, theirs] = [readWord(sent), readWord(edited)];
  const outcomes = merge(readSource(source), before.paragraphs, theirs.paragraphs);
  for (const text of theirs.boxes.filter((each) => !before.boxes.includes(each)))
    outcomes.push({ now: `(in a text box) ${text}`, edits: undefined });
  const edits = outcomes.flatMap((outcome) => outcome.edits ?? []);
  for (const file of new Set(edits.map((edit) => edit.file))) {
    const own = edits.filter((edit) => edit.file === file);
    save(file.path, applyEdits(file.text, own), options);
  }
  const left = outcomes.filter((outcome) => !outcome.edits);
  for (const { was, now, near } of left) {
    const place = near ? `, near ${near.file.path}:${lineAt(near.file.text, near.start)}` : "";
    console.log(`To merge by hand${place}:\n  was: ${was ?? "(nothing)"}\n  now: ${now ?? "(removed)"}`);
  }
  for (const comment of theirs.comments) console.log(comment);
  const already = outcomes.filter((outcome) => outcome.edits?.length === 0).length;
  const placed = outcomes.length - left.length - already;
  console.log(
    `${count(outcomes.length, "change")}: ${placed} placed, ${already} there already, ${left.length} by hand.`,
  );
  if (left.length > 0) process.exitCode = 1;
}

/** In pandoc's template language. */
const FRONT_MATTER = ["#title[$title$]", "$subtitle$", "$author$", "$date$", "$abstract$"]
  .map((line) => `$for(${line.split("$")[1]})$\n${line}\n\n$endfor$\n`)
  .join("");

function convert(docx: string, output: string, options: Writing): void {
  const word = openWord(docx);
  const outline = dropContents(word) ? "#outline()\n\n" : "";
  inScratch((folder) => {
    const media = `${basename(output, extname(output))}-media`;
    const flags = ["--from=docx", "--to=typst", "--wrap=none", "--track-changes=accept", `--extract-media=${media}`];
    const template = join(folder, "body.typ");
    writeFileSync(template, `${FRONT_MATTER}${outline}$body$\n`);
    const text = run("pandoc", [...flags, `--template=${template}`, word.saveAs(join(folder, "plain.docx"))], {
      cwd: folder,
    });
    // Pandoc keeps links to bookmarks that it has dropped, and Typst refuses those.
    const labels = new Set(text.match(/(?<!#link\()<[^\s<>]+>/g));
    const linked = text.replace(/#link\((<[^\s<>]+>)\)/g, (call, label) => (labels.has(label) ? call : "#"));
    save(output, linked.replaceAll("#horizontalrule", "#line(length: 100%)"), options);
    for (const box of textInBoxes(word)) console.log(`In a text box, to place by hand: ${box}`);
    const pictures = existsSync(join(folder, media)) ? readdirSync(join(folder, media, "media")) : [];
    for (const picture of pictures.map((name) => join(media, "media", name))) {
      saveDraft(
        join(dirname(output), picture),
        join(folder, picture),
        (file) => `${readFileSync(file).length} bytes\n`,
        options,
      );
    }
  });
}

helper((program) => {
  program
    .command("merge <source.typ> <sent.docx> <edited.docx>")
    .description("carry the changes between two Word files into the Typst source")
    .option(...WRITE)
    .action(mergeInto);

  program
    .command("convert <file.docx> <output.typ>")
    .description("turn a Word file that has no source into Typst")
    .option(...WRITE)
    .action(convert);
});
