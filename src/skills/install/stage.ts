import { basename, dirname, join, posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import { CONFIG_NAME } from "../../core/config-file.ts";
import { isInside, slashed } from "../../core/files.ts";
import type { Session } from "../../core/session.ts";
import { jsonText } from "../../core/text.ts";
import { FILES_PER_TURN } from "../change.ts";
import { applyEdits } from "../edits.ts";
import { fieldOf, parseSkill, yamlField } from "../frontmatter.ts";
import type { Skill } from "../library.ts";
import { isPortable, legalName } from "../names.ts";
import { nestSpelling, type Relocation, rewriteFile, type Shift } from "../paths/rewrite.ts";
import { pathFinder } from "../paths/spellings.ts";
import { manifestFor, SERVER_FILES, serversOf, UNUSED_PATHS } from "./convert.ts";
import { ignoredIn, keepUnsynced } from "./ignored.ts";
import { MANIFESTS, type Pack, type SourceSkill } from "./survey.ts";
import { below, type Content, lineage, readContent, type Tree } from "./tree.ts";

/** What is installed and updated as one: a whole plugin, or a single skill. */
export interface Parcel {
  pack: Pack;
  /** Where it goes in the nest. */
  folder: string;
  /** Set for a single skill. */
  skill?: SourceSkill;
}

export interface Staged {
  /** By path in the parcel's folder. */
  files: Map<string, Content>;
  /** Those of `files` that never sync. They may hold logins, so no hash or diff of them is given out. */
  unsynced: Set<string>;
  notes: string[];
}

export interface Staging {
  session: Session;
  tree: Tree;
  /** Every skill of the source, by its path there. */
  skills: Map<string, SourceSkill>;
  /** The folder that a skill of this name has, or is about to have. */
  named(name: string): string | undefined;
  find: Relocation["find"];
  ignored: string[];
}

const NOT_THE_PLUGINS = new Set([
  ...UNUSED_PATHS,
  ...SERVER_FILES,
  ...MANIFESTS.map((path) => path.split("/")[0]),
  ".github",
  ".gitignore",
  ".agents",
]);

export function skillFolders({ pack, folder, skill }: Parcel): [SourceSkill, string][] {
  return skill ? [[skill, folder]] : pack.skills.map((each) => [each, join(folder, "skills", each.name)]);
}

/** The nest's own skills by name. The hub's come first in the list, and win. */
export function installedFolders(skills: Skill[]): Map<string, string> {
  const own = skills.filter((skill) => skill.origin === "nest").reverse();
  return new Map(own.map((skill) => [skill.name, skill.folder]));
}

/** `installed` maps the names of the skills already in the nest to their folders. */
export function stagingFor(
  session: Session,
  tree: Tree,
  packs: Pack[],
  parcels: Parcel[],
  installed: Map<string, string>,
): Staging {
  const folders = new Map(installed);
  for (const [skill, folder] of parcels.flatMap(skillFolders).reverse()) {
    folders.set(posix.basename(skill.path) || basename(tree.root), folder).set(skill.name, folder);
  }
  const skills = new Map(packs.flatMap((pack) => pack.skills).map((skill) => [skill.path, skill]));
  // A path is known to lead to a skill by its `skills` step, so that must not be part of its root.
  const root = basename(tree.root) === "skills" ? dirname(tree.root) : tree.root;
  const find = pathFinder(session.userHome, [root], [...folders.keys()]);
  return { session, tree, skills, named: (name) => folders.get(name), find, ignored: ignoredIn(session, tree) };
}

function withName(text: string, name: string): string {
  const field = fieldOf(parseSkill(text), "name");
  return field ? applyEdits(text, [{ ...field, text: yamlField("name", name) }]) : text;
}

/** Reads a parcel's files and mends their paths for where they will be. It writes nothing and runs nothing. */
export async function stage({ session, tree, skills, named, find, ignored }: Staging, parcel: Parcel): Promise<Staged> {
  const { pack, folder } = parcel;
  const own = new Map(skillFolders(parcel).map(([skill, to]) => [skill.path, to]));
  const ownNames = new Map([...own].map(([path, to]) => [posix.basename(path), to]));
  const holderOf = (path: string) => lineage(path).find((above) => own.has(above) || skills.has(above));
  const queue = new Map<string, { path: string; skill?: Shift }>();
  const enqueue = (path: string, to: string, skill?: Shift) => {
    const portable = slashed(folder, to)
      .split("/")
      .map((step) => (isPortable(step) ? step : legalName(step)));
    if (!queue.has(portable.join("/"))) queue.set(portable.join("/"), { path, skill });
  };

  const sharedPlace = (path: string) => {
    const inner = !parcel.skill && below(pack.root, path);
    return typeof inner === "string" ? join(folder, inner) : join(folder, "shared", path);
  };
  /** A file outside every skill comes along once something points at it. */
  const taken = new Set<string>();
  const takeShared = (path: string) => {
    const isFolder = tree.folders.has(path) && !taken.has(path);
    taken.add(path);
    const inside = isFolder ? [...tree.files.keys()].filter((file) => below(path, file) !== undefined) : [path];
    for (const file of inside) {
      const isConverted = ["plugin.json", CONFIG_NAME].includes(below(pack.root, file) ?? "");
      if (tree.files.has(file) && holderOf(file) === undefined && !isConverted) enqueue(file, sharedPlace(file));
    }
  };

  const inTree = (path: string) => (isInside(tree.root, path) ? slashed(tree.root, path) : undefined);
  /** A skill that was added alone may still point at a neighbour, which by now may be in the nest. */
  const neighbour = (path: string) => {
    const [name = "", ...rest] = slashed(dirname(tree.root), path).split("/");
    const to = skills.has("") && name !== ".." ? named(name) : undefined;
    return to && join(to, ...rest);
  };
  const relocation: Relocation = {
    find,
    tree: { from: tree.root, to: folder },
    pluginRoot: join(tree.root, pack.root),
    existed(old) {
      const path = inTree(old);
      return path === undefined ? neighbour(old) !== undefined : tree.files.has(path) || tree.folders.has(path);
    },
    place(old) {
      const path = inTree(old);
      if (path === undefined) return neighbour(old);
      const holder = holderOf(path);
      if (holder === undefined) {
        if (path !== pack.root) takeShared(path);
        return sharedPlace(path);
      }
      const to = own.get(holder) ?? named(skills.get(holder)?.name ?? "");
      return to && join(to, below(holder, path) ?? "");
    },
    named: (name) => ownNames.get(name) ?? named(name),
    spell: nestSpelling(session),
    concerns: () => true,
  };

  for (const [skill, to] of skillFolders(parcel)) {
    for (const file of skill.files) {
      const name = file.toLowerCase() === "skill.md" ? "SKILL.md" : file;
      enqueue(posix.join(skill.path, file), join(to, name), { from: join(tree.root, skill.path), to });
    }
  }
  const renamed = new Set(skillFolders(parcel).flatMap(([skill, to]) => (skill.renamed ? join(to, "SKILL.md") : [])));
  const notes: string[] = [];
  const files = new Map<string, Content>();
  if (!parcel.skill) {
    const servers = serversOf(tree, pack, notes);
    const hasServers = Object.keys(servers).length > 0;
    const generate = (path: string, json: unknown) =>
      files.set(path, { bytes: Buffer.from(jsonText(json)), executable: false });
    generate("plugin.json", manifestFor(pack, basename(folder)));
    if (hasServers) generate(CONFIG_NAME, { mcpServers: servers });
    const parts = new Set([...tree.files.keys()].flatMap((path) => below(pack.root, path)?.split("/")[0] ?? []));
    const isWanted = (part: string) =>
      pack.ownsRoot || hasServers
        ? !NOT_THE_PLUGINS.has(part) || JSON.stringify(servers).includes(`}/${part}`)
        : /^(?:licen[cs]e|notice|copying|knowledge$)/i.test(part);
    for (const part of [...parts].filter(isWanted)) takeShared(posix.join(pack.root, part));
  }

  // The queue grows while it is read, as the files in it point at shared ones.
  for (const [target, { path, skill }] of queue) {
    if (files.size % FILES_PER_TURN === 0) await setImmediate();
    const content = readContent(tree.files.get(path) ?? "", session.platform);
    const to = join(folder, target);
    const { text, stuck } = rewriteFile(
      content.bytes,
      { file: { from: join(tree.root, path), to }, skill },
      relocation,
    );
    if (text !== undefined) content.bytes = Buffer.from(renamed.has(to) ? withName(text, basename(dirname(to))) : text);
    notes.push(...stuck.map((line) => `Mend by hand: ${to}:${line} has a path to a skill's old place.`));
    files.set(target, content);
  }
  const listed = new Set<string>();
  const holdBack = (holder: string, paths: string[]) => {
    keepUnsynced(files, holder, paths);
    for (const path of paths) listed.add(posix.join(holder, path));
  };
  for (const [skill, to] of skillFolders(parcel)) {
    const inner = ignored.flatMap((path) => below(skill.path, path) || []);
    // A skill that is ignored whole was asked for all the same.
    if (!inner.some((path) => path.toLowerCase() === "skill.md")) holdBack(slashed(folder, to), inner);
  }
  const shared = new Set([...queue.values()].flatMap(({ path, skill }) => (skill ? [] : lineage(path))));
  const holdsSkill = (path: string) => [...skills.keys()].some((skill) => below(path, skill) !== undefined);
  const ignoredShared = ignored.filter((path) => shared.has(path) && !holdsSkill(path));
  holdBack(
    "",
    ignoredShared.map((path) => slashed(folder, sharedPlace(path))),
  );
  const unsynced = new Set([...files.keys()].filter((path) => lineage(path).some((above) => listed.has(above))));
  return { files, unsynced, notes };
}
