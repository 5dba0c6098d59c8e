import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, extname, join, resolve } from "node:path";
import * as z from "zod";
import { defineAction } from "../../core/action.ts";
import { dryRun } from "../../core/dry-run.ts";
import { explain, RoostError } from "../../core/errors.ts";
import { isInside, readText } from "../../core/files.ts";
import { expandTilde, type Session } from "../../core/session.ts";
import { count, table } from "../../core/text.ts";
import { changeFiles } from "../../nest/change-files.ts";
import { emptyChange, putText } from "../change.ts";
import { readTree, skippedNotes } from "../install/tree.ts";
import { KNOWLEDGE_FILE, listKnowledge, MAX_KNOWLEDGE_BYTES, sectionsOf } from "../knowledge.ts";
import { isPortable, legalName } from "../names.ts";
import { ensureManifest, pluginFolder, requirePlugin } from "../plugin-folder.ts";
import { describeRemoved, removeFromNest } from "../remove.ts";

/** The texts behind one path that the person named, by their paths below `knowledge/`. */
function textsAt(session: Session, given: string, name: string | undefined, notes: string[]): [string, string][] {
  const path = resolve(session.cwd, expandTilde(given, session.userHome));
  if (!existsSync(path))
    throw new RoostError(
      "no-source",
      `There is no file or folder ${path}.`,
      "Give markdown or text files, or folders of them.",
    );
  if (existsSync(session.nest) && isInside(realpathSync(session.nest), realpathSync(path))) {
    throw new RoostError("same-folder", `${path} is already in the nest.`, "Name a file outside it.");
  }
  const portable = (step: string) =>
    step && isPortable(step) && !step.startsWith(".") ? step : legalName(step) || "item";
  if (!statSync(path).isDirectory()) {
    const extension = extname(path);
    if (extension && !KNOWLEDGE_FILE.test(path)) {
      throw new RoostError(
        "not-text",
        `${path} is not a markdown or text file.`,
        "Convert it first, for example with pandoc or pdftotext.",
      );
    }
    return [
      [portable(name ?? basename(path, extension)) + (extension || ".txt"), readText(path, MAX_KNOWLEDGE_BYTES) ?? ""],
    ];
  }
  const tree = readTree(path);
  const files = [...tree.files].filter(([inner]) => !/(?:^|\/)\./.test(inner));
  const others = files.filter(([inner]) => !KNOWLEDGE_FILE.test(inner)).map(([inner]) => inner);
  if (others.length > 0)
    notes.push(
      `Not markdown or text, so not copied: ${others.slice(0, 10).join(", ")}${others.length > 10 ? `, and ${others.length - 10} more` : ""}`,
    );
  notes.push(...skippedNotes(tree));
  return files.flatMap(([inner, file]): [string, string][] => {
    try {
      return KNOWLEDGE_FILE.test(inner)
        ? [[join(portable(name ?? basename(path)), inner), readText(file, MAX_KNOWLEDGE_BYTES) ?? ""]]
        : [];
    } catch (error) {
      notes.push(`Not copied: ${explain(error).replace("\n", " ")}`);
      return [];
    }
  });
}

export const add = defineAction({
  name: "knowledge add",
  description: "Add markdown or text files as Knowledge Items, which agents search and read by section.",
  input: z.object({
    paths: z.array(z.string()).min(1).describe("files or folders"),
    plugin: z.string().optional().describe("for this plugin, instead of the whole nest"),
    name: z.string().optional().describe("what to call the one file or folder"),
    replace: z.boolean().default(false).describe("replace items that have the same name and other text"),
  }),
  positionals: ["paths"],
  examples: ["roost knowledge add ./docs/runbook.md", "roost knowledge add ./handbook --plugin devops"],
  async run({ paths, plugin, name, replace }, session) {
    const notes: string[] = [];
    const home = plugin === undefined ? session.nest : pluginFolder(session, plugin);
    // Names that differ only in letter case are one file on macOS and Windows.
    const spellings = new Map(listKnowledge(session).map(({ file }) => [file.toLowerCase(), file]));
    const texts = paths
      .flatMap((path) => textsAt(session, path, name, notes))
      .map(([path, text]) => {
        const wanted = join(home, "knowledge", path);
        const file = spellings.get(wanted.toLowerCase()) ?? wanted;
        spellings.set(file.toLowerCase(), file);
        return [file, text] as const;
      });
    if (texts.length === 0)
      throw new RoostError("not-text", "There is no markdown or text file there.", notes.join("\n"));
    await changeFiles(session, `Add ${count(texts.length, "Knowledge Item")}`, () => {
      const change = emptyChange();
      for (const [file, text] of texts) {
        const planned = change.writes.get(file)?.bytes.toString();
        const there = planned ?? readText(file);
        if (there !== undefined && there !== text && (planned !== undefined || !replace)) {
          throw new RoostError(
            "name-taken",
            `${file} would hold two different texts. Nothing was added.`,
            "Add --replace to replace the old one, or --name to keep both.",
          );
        }
        putText(change, file, text);
      }
      if (plugin) ensureManifest(session, change, home);
      return change;
    });
    const files = new Set(texts.map(([file]) => file));
    return {
      added: listKnowledge(session)
        .filter(({ file }) => files.has(file))
        .map(({ id, file }) => ({ ref: `knowledge:${id}`, file })),
      notes,
    };
  },
  text: ({ added, notes }) => [...added.map(({ ref }) => `Added ${ref}`), ...notes].join("\n"),
});

export const list = defineAction({
  name: "knowledge list",
  description: "List the Knowledge Items that an agent can reach from here.",
  input: z.object({ plugin: z.string().optional().describe("only this plugin's") }),
  examples: ["roost knowledge list --plugin devops"],
  readOnly: true,
  run(input, session) {
    const wanted = input.plugin && requirePlugin(session, input.plugin).name;
    return listKnowledge(session)
      .filter((item) => (wanted ? item.plugin === wanted : !item.hidden))
      .map((item) => {
        const about = {
          id: item.id,
          ref: `knowledge:${item.id}`,
          plugin: item.plugin,
          shipped: item.shipped,
          file: item.file,
        };
        try {
          const sections = sectionsOf(item);
          return {
            ...about,
            title: sections.find(({ level }) => level < 7)?.headings[0] ?? "",
            sections: sections.length,
          };
        } catch (error) {
          return { ...about, title: `(${explain(error).replace("\n", " ")})`, sections: 0 };
        }
      });
  },
  text: (items) =>
    table(items.map(({ ref, sections, title }) => [ref, count(sections, "section"), title])) ||
    "There are no Knowledge Items.",
});

export const remove = defineAction({
  name: "knowledge remove",
  description: "Remove a Knowledge Item, or a folder of them, from the nest.",
  input: z.object({ ref: z.string().describe("as `knowledge list` shows it, or a folder's part of that"), dryRun }),
  positionals: ["ref"],
  examples: ["roost knowledge remove knowledge:runbook", "roost knowledge remove devops/handbook"],
  async run({ ref, dryRun }, session) {
    const id = ref
      .replace(/^knowledge:/, "")
      .replace(KNOWLEDGE_FILE, "")
      .replace(/\/$/, "");
    if (id.includes("#"))
      throw new RoostError(
        "usage",
        `${ref} is one section of an item.`,
        "Leave out the # and what follows, to remove the whole item.",
      );
    const items = listKnowledge(session);
    const item =
      items.find((other) => other.id === id) ??
      items.find((other) => other.id.startsWith(`${id}/`) && other.plugin !== id);
    if (!item)
      throw new RoostError(
        "no-knowledge",
        `There is no Knowledge Item ${id}.`,
        "`roost knowledge list` shows them all.",
      );
    if (item.shipped)
      throw new RoostError(
        "shipped",
        `${id} ships with Roost, and is not in the nest.`,
        `To hide it, run \`roost plugin off ${item.plugin} --global\`.`,
      );
    const levels = item.id.split("/").length - id.split("/").length;
    const path = resolve(item.file, ...Array(levels).fill(".."));
    const copy = await removeFromNest(session, path, { message: `Remove the knowledge ${id}`, dryRun });
    return { name: `knowledge:${id}`, copy };
  },
  text: describeRemoved,
});
