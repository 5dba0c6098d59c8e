import { basename, dirname, join, posix, resolve } from "node:path";
import { isInside, slashed } from "../../core/files.ts";
import { digest } from "../../core/hash.ts";
import type { Session } from "../../core/session.ts";
import { lineAt, lineEnd } from "../../core/text.ts";
import { applyEdits, type Edit } from "../edits.ts";
import { textOf } from "../walk.ts";
import { joinedPaths, type Language, languageOf, type Slot } from "./languages.ts";
import { absolutePath, type PathFinder, projectPaths, skillIn, variablePaths, type Written } from "./spellings.ts";

/** A folder or file before and after. All paths here are absolute. */
export interface Shift {
  from: string;
  to: string;
}

/** What has gone where. */
export interface Relocation {
  find: PathFinder;
  /** The tree that paths such as `skills/x` start from. */
  tree: Shift;
  /** What `${CLAUDE_PLUGIN_ROOT}` and its kin named before. */
  pluginRoot?: string;
  existed(path: string): boolean;
  /** Where what was at this path is now, or undefined if that is not known. */
  place(path: string): string | undefined;
  /** The folder that the skill of this name has now. `parent` is the folder above `skills` in the old path. */
  named(name: string, parent?: string): string | undefined;
  /** A path for texts that have no folder of their own to start from, or undefined if there is none. */
  spell(path: string): string | undefined;
  /** Whether to replace a hard-coded path that leads here. */
  concerns(path: string): boolean;
}

export interface Rewritten {
  text: string;
  /** Lines with a reference that could not be mended. */
  stuck: number[];
}

export interface Place {
  file: Shift;
  /** The skill that holds the file. */
  skill?: Shift;
}

/** A text with more paths to skills than this is a log, and is only reported. */
const MAX_PATHS = 2000;
const MAX_REPORTED = 20;
export const DOCUMENT = /\.(md|markdown|mdx|txt|rst)$/i;

/** Spells paths in the nest so that they hold in another home. */
export function nestSpelling(session: Session): Relocation["spell"] {
  const home = session.home === join(session.userHome, ".roost") ? "~/.roost" : "${ROOST_HOME}";
  return (path) => `${home}/${slashed(session.home, path)}`;
}

/** What a script has yet to write does not exist, and still moves with the skill that would hold it. */
function isInSkill(path: string, to: Relocation): boolean {
  const above = dirname(path);
  return (
    isInside(to.tree.from, above) && (to.existed(join(above, "SKILL.md")) || (above !== path && isInSkill(above, to)))
  );
}

function targetOf(written: Written, to: Relocation): string | undefined {
  const old = absolutePath(written, to.pluginRoot);
  // A folder of skills that is the whole source has no new place.
  if (old === to.tree.from && written.steps.at(-1) === "skills") return undefined;
  const known = old && (to.existed(old) || isInSkill(old, to)) ? to.place(old) : undefined;
  if (known) return known;
  const skill = skillIn(written);
  const folder = skill && to.named(skill.name, skill.parent);
  return folder ? join(folder, ...skill.rest) : old && written.root === "plugin" ? to.place(old) : undefined;
}

function isLink(text: string, start: number): boolean {
  return /(?:\]\(<?|\]: +<?|(?:src|href)=["'])$/.test(text.slice(Math.max(0, start - 8), start));
}

/** In a skill, paths start at its folder, as the spec has it. A link starts at its file. */
function inProse(text: string, start: number, target: string, { file, skill }: Place, to: Relocation) {
  if (isLink(text, start)) return slashed(dirname(file.to), target) || ".";
  if (!skill) return to.spell(target);
  return slashed(skill.to, target) || `../${basename(skill.to)}`;
}

/** Paths such as `../other/x`, which break when either end moves. */
function relativeEdits(text: string, place: Place, to: Relocation, isScript: boolean): Edit[] {
  const folder = { from: dirname(place.file.from), to: dirname(place.file.to) };
  return to.find.relative(text).flatMap(({ 0: written, 1: separator = "/", index: start }) => {
    const path = posix.normalize(written.split(separator).join("/"));
    const upward = path.startsWith("..");
    const fromTree = !upward && !(place.skill && isScript);
    const bases = [folder, ...(place.skill ? [place.skill] : []), ...(fromTree ? [to.tree] : [])];
    // The last step may be made at run time, or end in a variable.
    const stem = posix.dirname(path);
    const base =
      bases.find(({ from }) => to.existed(resolve(from, path))) ??
      bases.find(({ from }) => !/(?:^|\/)(?:\.\.|skills|plugins)$/.test(stem) && to.existed(resolve(from, stem)));
    const target = base && to.place(resolve(base.from, path));
    if (!base || !target || resolve(base.to, path) === target) return [];
    const mended = base === to.tree && place.skill ? inProse(text, start, target, place, to) : slashed(base.to, target);
    return { start, end: start + written.length, text: (mended || ".").split("/").join(separator) };
  });
}

function hardCoded(text: string, place: Place, to: Relocation): { written: Written; target: string }[] {
  const rooted = to.find.rooted(text);
  const all = [...rooted, ...variablePaths(text, rooted), ...(place.skill ? projectPaths(text) : [])];
  return all
    .sort((a, b) => a.start - b.start)
    .flatMap((written) => {
      const target = targetOf(written, to);
      return target && to.concerns(target) ? { written, target } : [];
    });
}

/** One name per script, so that sourcing another mended script does not overwrite it. */
function anchorName(text: string, file: string): string {
  const name = () => `HERE_${digest(file.split(/[\\/]/).slice(-3).join("/"), 4).toUpperCase()}`;
  return /^(?:const )?(HERE_[\dA-F]{4}) ?=/m.exec(text)?.[1] ?? name();
}

function withAnchor(mended: string, original: string, here: string, language: Language, file: string): string {
  if (!language.anchor || original.includes(here) || !mended.includes(here)) return mended;
  const { line, after } = language.anchor(here, file, mended);
  const at = after.exec(mended)?.[0].length ?? 0;
  return mended.slice(0, at) + line + lineEnd(mended) + mended.slice(at);
}

/** Mends every path in one text. Scripts come to find their way from their own folder, so they run in any home. */
export function rewrite(original: string, place: Place, to: Relocation): Rewritten {
  const isDocument = DOCUMENT.test(place.file.to);
  const language = isDocument ? undefined : languageOf(place.file.to, original);
  const pieces = language ? joinedPaths(original).filter(({ text }) => hardCoded(text, place, to).length > 0) : [];
  const joined = applyEdits(original, pieces);
  const rooted = hardCoded(joined, place, to);
  if (rooted.length > MAX_PATHS) return { text: original, stuck: [lineAt(joined, rooted[0]?.written.start ?? 0)] };
  // Relative paths go first, since the ones written below already start from the new place.
  const isFree = (edit: Edit) => !rooted.some(({ written }) => edit.start < written.end && edit.end > written.start);
  const text = applyEdits(joined, relativeEdits(joined, place, to, !!language).filter(isFree));
  const found = text === joined ? rooted : hardCoded(text, place, to);
  if (found.length === 0) return { text, stuck: [] };

  const slots = found.map(({ written, target }): Slot & { target: string; tail: string } => {
    const tail = written.open ? "/" : "";
    return { ...written, target, tail, path: (slashed(dirname(place.file.to), target) || ".") + tail };
  });
  const here = anchorName(text, place.file.to);
  const { edits, filled, stuck } = language?.fill(text, slots, here) ?? { edits: [], filled: [], stuck: [] };
  for (const slot of slots.filter((other) => !filled.includes(other) && !stuck.includes(other))) {
    const path = isDocument || language ? inProse(text, slot.start, slot.target, place, to) : to.spell(slot.target);
    if (!path) stuck.push(slot);
    else edits.push({ ...slot, text: (slot.closesQuote ? '"' : "") + forFile(path, place.file.to) + slot.tail });
  }
  const mended = applyEdits(text, edits);
  return {
    text: language ? withAnchor(mended, text, here, language, place.file.to) : mended,
    stuck: stuck.slice(0, MAX_REPORTED).map((slot) => lineAt(text, slot.start)),
  };
}

/** A server's config knows variables, but no tilde. */
function forFile(path: string, file: string): string {
  return basename(file) === "mcp_config.json" ? path.replace(/^~/, "${HOME}") : path;
}

/** A binary file gives no text. Nor does one in another encoding, whose lines that need mending are only reported. */
export function rewriteFile(bytes: Buffer, place: Place, to: Relocation): { text?: string; stuck: number[] } {
  const text = textOf(bytes);
  return text === undefined ? { stuck: stuckIn(bytes, place, to) } : rewrite(text, place, to);
}

function stuckIn(bytes: Buffer, place: Place, to: Relocation): number[] {
  if (!DOCUMENT.test(place.file.to) && !languageOf(place.file.to, "")) return [];
  const text = bytes.toString("latin1").replaceAll("\0", "");
  return hardCoded(text, place, to)
    .slice(0, MAX_REPORTED)
    .map(({ written }) => lineAt(text, written.start));
}
