import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { explain } from "../../core/errors.ts";
import { digest } from "../../core/hash.ts";
import { peekSkill } from "../content.ts";
import { asObject, asStrings, type Json, readJson } from "../manifest.ts";
import { freeName, isLegalName, legalName, tally } from "../names.ts";
import { below, lineage, type Tree } from "./tree.ts";

export interface SourceSkill {
  /** The name of its folder once installed. */
  name: string;
  /** Its folder in the source. */
  path: string;
  /** Every file below that, relative to it. */
  files: string[];
  /** Another skill took its name, so its front matter must change too. */
  renamed?: boolean;
}

/** A plugin that the source declares, or the skills that belong to none. */
export interface Pack {
  name: string;
  root: string;
  /** Undefined for a plain collection. */
  manifest?: Json;
  /** All of `root` is this plugin's, and not only its skills. */
  ownsRoot: boolean;
  skills: SourceSkill[];
}

export interface Survey {
  packs: Pack[];
  /** What the person should know: entries that are elsewhere, copies, new names. */
  notes: string[];
}

/** Of several in one folder, the earlier wins. */
export const MANIFESTS = [
  "plugin.json",
  ".claude-plugin/plugin.json",
  ".codex-plugin/plugin.json",
  ".cursor-plugin/plugin.json",
  "gemini-extension.json",
];
const MARKETPLACES = [
  ".claude-plugin/marketplace.json",
  ".agents/plugins/marketplace.json",
  ".cursor-plugin/marketplace.json",
];

/** A path from a manifest as one of the tree, or undefined if it leaves the source. */
export function within(folder: string, path: string): string | undefined {
  const joined = posix.join(folder, path.replaceAll("\\", "/")).replace(/\/$/, "");
  if (/^(?:[/\\~]|[a-z]:)/i.test(path) || /^\.\.(?:\/|$)/.test(joined)) return undefined;
  return joined === "." ? "" : joined;
}

/** The file's JSON, or nothing if there is no such file. A broken one is noted, and reads as empty. */
export function jsonIn(tree: Tree, path: string, notes: string[]): Json[] {
  const file = tree.files.get(path);
  try {
    return file ? [readJson(file) ?? {}] : [];
  } catch (error) {
    notes.push(
      `Not read: ${explain(error)
        .replace(file ?? "", path)
        .replace("\n", " ")}`,
    );
    return [{}];
  }
}

function findSkills(tree: Tree, sourceName: string): SourceSkill[] {
  const skills = new Map<string, SourceSkill>();
  for (const [path, file] of tree.files) {
    if (!/(?:^|\/)skill\.md$/i.test(path)) continue;
    const folder = lineage(path)[1] ?? "";
    const names = [peekSkill({ file }).name ?? "", posix.basename(folder) || sourceName];
    const name = legalName(names.find(isLegalName) ?? names.find(legalName) ?? "skill");
    skills.set(folder, { name, path: folder, files: [] });
  }
  for (const path of tree.files.keys()) {
    for (const folder of lineage(path).slice(1)) skills.get(folder)?.files.push(below(folder, path) ?? "");
  }
  return byFolderWhereShared([...skills.values()]);
}

/** A fork such as `pdf-official` often still declares `pdf`. Its folder then tells the two apart better than a number. */
function byFolderWhereShared(skills: SourceSkill[]): SourceSkill[] {
  const holders = new Map(tally(skills.map(({ name }) => name)));
  return skills.map((skill) => {
    const name = legalName(posix.basename(skill.path));
    return holders.get(skill.name) === 1 || !name || holders.has(name) ? skill : { ...skill, name, renamed: true };
  });
}

function manifestAt(tree: Tree, root: string, notes: string[]): Json | undefined {
  const found = MANIFESTS.flatMap((name) => jsonIn(tree, posix.join(root, name), notes));
  return found.length > 0 ? Object.assign({}, ...found.reverse()) : undefined;
}

function elsewhere(name: string, source: Json): string {
  const url = source.repo ? `https://github.com/${source.repo}` : source.url;
  if (typeof url !== "string") return `Not taken: the plugin ${name} lies outside this source.`;
  const [ref] = asStrings(source.sha ?? source.ref);
  const path = typeof source.path === "string" ? ` --path ${source.path}` : "";
  return `Not taken: the plugin ${name} is in another repository: roost plugin add ${url}${ref ? `#${ref}` : ""}${path}`;
}

type Declared = Pack & { listed: string[] };

function marketplacePacks(tree: Tree, notes: string[]): Declared[] {
  const packs = new Map<string, Declared>();
  for (const marketplace of MARKETPLACES.flatMap((path) => jsonIn(tree, path, notes))) {
    const [base = ""] = asStrings(asObject(marketplace.metadata).pluginRoot);
    for (const entry of [marketplace.plugins ?? []].flat().map(asObject)) {
      const name = legalName(String(entry.name ?? "")) || "plugin";
      const source = asObject(entry.source);
      const [path] = asStrings(source.source === "local" ? source.path : entry.source);
      const roots = path === undefined ? [] : [within("", base ? `${base}/${path}` : path), within("", path)];
      const root = roots.find((folder) => folder !== undefined && tree.folders.has(folder));
      if (root === undefined) notes.push(elsewhere(name, source));
      if (root === undefined || packs.has(`${name} ${root}`)) continue;
      const own = manifestAt(tree, root, notes);
      const listed = asStrings(entry.skills).flatMap((skill) => within(root, skill) ?? []);
      const ownsRoot = listed.length === 0 || (own !== undefined && entry.strict !== false);
      const manifest = ownsRoot ? { ...entry, ...own } : entry;
      packs.set(`${name} ${root}`, { name, root, manifest, ownsRoot, listed, skills: [] });
    }
  }
  return [...packs.values()];
}

/** Other programs have a `plugin.json` too. Ours is at the root, or beside something that a plugin holds. */
function manifestPacks(tree: Tree, sourceName: string, taken: Set<string>, skills: Set<string>, notes: string[]) {
  const has = (root: string, path: string) =>
    tree.files.has(posix.join(root, path)) || tree.folders.has(posix.join(root, path));
  const isPlugin = (root: string) =>
    MANIFESTS.slice(1).some((name) => has(root, name)) ||
    (has(root, "plugin.json") &&
      (!root || ["skills", "mcp.json", "mcp_config.json", "knowledge"].some((part) => has(root, part))));
  return [...tree.folders]
    .filter((root) => !taken.has(root) && !skills.has(root) && isPlugin(root))
    .filter((root) => !lineage(root).some((folder) => skills.has(folder)))
    .map((root): Declared => {
      const manifest = manifestAt(tree, root, notes) ?? {};
      const name = legalName(asStrings(manifest.name)[0] ?? "") || legalName(posix.basename(root)) || sourceName;
      return { name, root, manifest, ownsRoot: true, listed: [], skills: [] };
    });
}

/** Within a pack, a copy is taken once, and a different skill of the same name gets a new one. */
function distinct(tree: Tree, skills: SourceSkill[], notes: string[]): SourceSkill[] {
  const contentOf = ({ path, files }: SourceSkill) =>
    files.map((file) => file + digest(readFileSync(tree.files.get(posix.join(path, file)) ?? ""))).join();
  const hidden = ({ path }: SourceSkill) => Number(path.startsWith("."));
  const holders = new Map<string, SourceSkill[]>();
  const names = new Set(skills.map(({ name }) => name));
  return skills
    .toSorted((a, b) => hidden(a) - hidden(b))
    .flatMap((skill) => {
      const earlier = holders.get(skill.name) ?? [];
      holders.set(skill.name, [...earlier, skill]);
      if (earlier.length === 0) return skill;
      const content = contentOf(skill);
      const twin = earlier.find((other) => contentOf(other) === content);
      const name = twin ? skill.name : freeName(skill.name, (other) => names.has(other));
      names.add(name);
      notes.push(
        twin
          ? `${skill.path} is a copy of ${twin.path}, and is taken once.`
          : `${skill.path} is named ${name}, since another skill is named ${skill.name}.`,
      );
      return twin ? [] : { ...skill, name, renamed: true };
    });
}

/** Sorts a source into plugins. Every skill in it ends up in one, declared or not. */
export function survey(tree: Tree, sourceName: string): Survey {
  const notes: string[] = [];
  const skills = findSkills(tree, sourceName);
  const listed = marketplacePacks(tree, notes);
  const roots = new Set(listed.map((pack) => pack.root));
  const declared = [
    ...listed,
    ...manifestPacks(tree, sourceName, roots, new Set(skills.map(({ path }) => path)), notes),
  ];
  const owners = new Map(declared.filter((pack) => pack.ownsRoot).map((pack) => [pack.root, pack]));
  const loose: Pack = { name: sourceName, root: "", ownsRoot: false, skills: [] };
  for (const skill of skills) {
    const folders = lineage(skill.path);
    const listing = declared.filter((pack) => pack.listed.some((path) => folders.includes(path)));
    const owner = folders.map((folder) => owners.get(folder)).find(Boolean) ?? loose;
    for (const pack of listing.length > 0 ? listing : [owner]) pack.skills.push(skill);
  }
  const packs = [...declared, ...(loose.skills.length > 0 ? [loose] : [])];
  return {
    packs: packs.map((pack) => ({ ...pack, skills: distinct(tree, pack.skills, notes) })),
    notes: [...new Set(notes)],
  };
}
