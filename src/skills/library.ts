import { basename, join, sep } from "node:path";
import { RoostError } from "../core/errors.ts";
import { listFolder, stampOf } from "../core/files.ts";
import type { Session } from "../core/session.ts";
import { listPlugins, type Plugin, type PluginState, pluginRoots, subfolders } from "../nest/plugins.ts";
import { projectOf } from "../nest/project.ts";
import { freeName, legalName, refSafe } from "./names.ts";

export interface SkillFolder {
  /** The folder's name, which the spec makes the skill's. */
  name: string;
  folder: string;
  /** Its SKILL.md. */
  file: string;
  stamp: string;
}

export interface Skill extends SkillFolder {
  /** What follows `skill:`. */
  id: string;
  origin: "nest" | "shipped" | "project";
  plugin?: string;
  /** `hub` and `project` skills are listed by the host. `replaced` is a shipped one under a nest skill of its name. */
  state: PluginState | "hub" | "project" | "replaced";
}

/** Where hosts look for a project's own skills. */
const PROJECT_FOLDERS = [
  ".agents",
  ".claude",
  ".codex",
  ".gemini",
  ".cursor",
  ".opencode",
  ".qwen",
  ".github",
  ".agent",
];
const MAX_GROUP_DEPTH = 3;

/** The skill that this folder is, if it is one. Nothing is read. */
export function skillAt(folder: string, name = basename(folder)): SkillFolder | undefined {
  const at = (fileName: string) => {
    const file = folder + sep + fileName;
    const stamp = stampOf(file);
    return stamp ? { name, folder, file, stamp } : undefined;
  };
  const otherCase = () => listFolder(folder).find((entry) => entry.name.toLowerCase() === "skill.md")?.name;
  return at("SKILL.md") ?? at(otherCase() ?? "SKILL.md");
}

/** The skills in a `skills` folder, and in the folders that group them. */
export function skillsIn(parent: string, depth = MAX_GROUP_DEPTH): SkillFolder[] {
  return subfolders(parent)
    .sort()
    .flatMap((name) => {
      const folder = parent + sep + name;
      return skillAt(folder, name) ?? (depth > 1 ? skillsIn(folder, depth - 1) : []);
    });
}

function projectFolders(session: Session): string[] {
  const root = projectOf(session)?.root;
  return root ? PROJECT_FOLDERS.map((name) => join(root, name, "skills")) : [];
}

/** Projects often link one skill into several hosts' folders. The stamp holds the inode, so it tells them apart. */
function projectSkills(session: Session, known: SkillFolder[]): SkillFolder[] {
  const found = projectFolders(session).flatMap((folder) => skillsIn(folder));
  if (found.length === 0) return found;
  const seen = new Set(known.map((skill) => skill.stamp));
  return found.filter((skill) => !seen.has(skill.stamp) && seen.add(skill.stamp));
}

/** A bare name goes to the only skill that has it, or else to the hub's. */
function giveIds(skills: Skill[]): void {
  const holders = new Map<string, number>();
  for (const { id, state } of skills) if (state !== "replaced") holders.set(id, (holders.get(id) ?? 0) + 1);
  const taken = new Set<string>();
  for (const skill of skills) {
    const bare = skill.state === "hub" || (skill.state !== "replaced" && holders.get(skill.id) === 1);
    const prefix = skill.state === "replaced" ? "shipped" : refSafe(skill.plugin ?? "project");
    skill.id = freeName(bare ? skill.id : `${prefix}/${skill.id}`, (id) => taken.has(id));
    taken.add(skill.id);
  }
}

function placed(found: SkillFolder[], origin: Skill["origin"], plugin?: Plugin): Skill[] {
  const state = plugin?.state ?? (origin === "project" ? "project" : "hub");
  return found.map((skill) => ({ ...skill, id: refSafe(skill.name), origin, plugin: plugin?.name, state }));
}

/** Every skill, those that are switched off too. It lists folders and reads no skill. */
export function listSkills(session: Session, plugins = listPlugins(session)): Skill[] {
  const inPlugins = (origin: Skill["origin"], folderOf: (plugin: Plugin) => string | undefined) =>
    plugins.flatMap((plugin) => {
      const folder = folderOf(plugin);
      return folder ? placed(skillsIn(join(folder, "skills")), origin, plugin) : [];
    });
  const own = [
    ...placed(skillsIn(join(session.nest, "skills")), "nest"),
    ...inPlugins("nest", (plugin) => (plugin.folder === plugin.shipped ? undefined : plugin.folder)),
  ];
  const shipped = [
    ...placed(skillsIn(join(session.packageRoot, "library", "skills")), "shipped"),
    ...inPlugins("shipped", (plugin) => plugin.shipped),
  ];
  const ownNames = new Set(own.map((skill) => skill.name));
  for (const skill of shipped) if (ownNames.has(skill.name)) skill.state = "replaced";
  const skills = [...own, ...shipped];
  skills.push(...placed(projectSkills(session, skills), "project"));
  giveIds(skills);
  return skills;
}

/** Whether an agent in this session can find it. */
export function isVisible(skill: Skill): boolean {
  return skill.state !== "off" && skill.state !== "replaced";
}

/** The skills that are linked into the folders that hosts scan. They are the same in every workspace. */
export function hubSkills(session: Session): Skill[] {
  return listSkills(session).filter((skill) => skill.state === "hub");
}

/** Files and folders, present or not, whose change can alter `listSkills`. */
export function skillRoots(session: Session): string[] {
  return [join(session.nest, "skills"), ...pluginRoots(session), ...projectFolders(session)];
}

/** Takes an id, a ref, `<plugin>/<name>`, or a name in another spelling. Fails if that could be several. */
export function matchSkill(skills: Skill[], wanted: string): Skill | undefined {
  const id = wanted.replace(/^skill:/, "");
  const exact = skills.find((skill) => skill.id === id);
  if (exact) return exact;
  const [name = "", plugin] = id.split("/").reverse().map(legalName);
  const named = skills.filter(
    (skill) =>
      skill.state !== "replaced" &&
      legalName(skill.name) === name &&
      (plugin === undefined || legalName(skill.plugin ?? skill.state) === plugin),
  );
  const matches = named.some(isVisible) ? named.filter(isVisible) : named;
  if (matches.length < 2) return matches[0];
  const refs = matches.map((skill) => `skill:${skill.id}`).join(", ");
  throw new RoostError("ambiguous-skill", `Several skills are named ${id}.`, `Name one of them: ${refs}`);
}

export function requireSkill(skills: Skill[], wanted: string): Skill {
  const skill = matchSkill(skills, wanted);
  if (skill) return skill;
  throw new RoostError("no-skill", `There is no skill named ${wanted}.`, "`roost skill list` shows them all.");
}
