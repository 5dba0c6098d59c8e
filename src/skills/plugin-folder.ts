import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { RoostError } from "../core/errors.ts";
import { readText } from "../core/files.ts";
import { editJson } from "../core/json-edit.ts";
import { parseJsonc } from "../core/jsonc.ts";
import type { Session } from "../core/session.ts";
import { jsonText } from "../core/text.ts";
import { listPlugins, type Plugin } from "../nest/plugins.ts";
import { type Change, putText } from "./change.ts";
import { asObject, COMMANDS_PATH, MANIFEST_SCHEMA, manifestFrom } from "./manifest.ts";
import { isLegalName, legalName } from "./names.ts";

/** `skill move` takes this for the hub, and refs use the others as prefixes. */
export const RESERVED_PLUGINS = ["hub", "project", "shipped"];

export function findPlugin(plugins: Plugin[], name: string): Plugin | undefined {
  return (
    plugins.find((plugin) => plugin.name === name) ??
    plugins.find((plugin) => legalName(plugin.name) === legalName(name))
  );
}

export function requirePlugin(session: Session, name: string): Plugin {
  const plugin = findPlugin(listPlugins(session), name);
  if (plugin) return plugin;
  throw new RoostError("no-plugin", `There is no plugin named ${name}.`, "`roost plugin list` shows them all.");
}

export function checkName(name: string, what: string): void {
  if (isLegalName(name) && legalName(name) === name && !(what === "plugin" && RESERVED_PLUGINS.includes(name))) return;
  const instead = RESERVED_PLUGINS.includes(name) ? `my-${name}` : legalName(name) || `my-${what}`;
  throw new RoostError(
    "usage",
    `"${name}" cannot name a ${what}.`,
    `Use lowercase letters, digits and hyphens, such as ${instead}.`,
  );
}

/** The folder in the nest of a plugin that exists or is about to. */
export function pluginFolder(session: Session, name: string): string {
  const known = listPlugins(session).find((plugin) => plugin.name.toLowerCase() === name.toLowerCase());
  if (!known) checkName(name, "plugin");
  return join(session.nest, "plugins", known?.name ?? name);
}

/** Gives a plugin a `plugin.json` if it has none, and edits the list of skills that keep a typed `/name`. */
export function ensureManifest(
  session: Session,
  change: Change,
  folder: string,
  editCommands = (before: string[]) => before,
): void {
  const name = basename(folder);
  const file = join(folder, "plugin.json");
  const before =
    readText(file) ??
    readText(join(session.packageRoot, "library", "plugins", name, "plugin.json")) ??
    jsonText({ $schema: MANIFEST_SCHEMA, name });
  const { commands } = manifestFrom(asObject(parseJsonc(before, file)));
  const wanted = [...new Set(editCommands(commands))].sort();
  const after = wanted.join() === commands.toSorted().join() ? before : editJson(before, COMMANDS_PATH, wanted);
  if (after !== before || !existsSync(file)) putText(change, file, after);
}
