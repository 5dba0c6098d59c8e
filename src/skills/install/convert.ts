import { posix } from "node:path";
import { isObject } from "../../core/config-file.ts";
import { asObject, asStrings, type Json, MANIFEST_SCHEMA } from "../manifest.ts";
import { jsonIn, type Pack, within } from "./survey.ts";
import type { Tree } from "./tree.ts";

export const SERVER_FILES = ["mcp_config.json", "mcp.json", ".mcp.json"];
const KEPT_KEYS = ["version", "description", "author", "homepage", "repository", "license", "keywords"];
/** What hosts load from a plugin and Roost does not. */
export const UNUSED_PATHS =
  "commands agents hooks hooks.json rules policies output-styles .lsp.json .app.json GEMINI.md".split(" ");
const UNUSED_KEYS =
  "commands agents hooks apps lspServers outputStyles contextFileName excludeTools settings userConfig".split(" ");

export function manifestFor(pack: Pack, name: string): Json {
  const kept = KEPT_KEYS.flatMap((key) => (pack.manifest?.[key] === undefined ? [] : [[key, pack.manifest[key]]]));
  return { $schema: MANIFEST_SCHEMA, name, ...Object.fromEntries(kept) };
}

export function unusedParts(tree: Tree, { root, manifest = {}, ownsRoot }: Pack): string[] {
  const isThere = (path: string) => tree.files.has(posix.join(root, path)) || tree.folders.has(posix.join(root, path));
  const paths = ownsRoot || !root ? UNUSED_PATHS.filter(isThere) : [];
  return [...new Set([...paths, ...UNUSED_KEYS.filter((key) => manifest[key] !== undefined)])];
}

function inOurWords(text: string): string {
  return text
    .replace(/\$\{(?:CLAUDE_PLUGIN_ROOT|CURSOR_PLUGIN_ROOT|extensionPath)\}|\$CLAUDE_PLUGIN_ROOT\b/g, "${PLUGIN_ROOT}")
    .replace(/\$\{(?:\/|pathSeparator)\}/g, "/")
    .replace(/\$\{(?:workspacePath|CLAUDE_PROJECT_DIR)\}/g, "${workspaceFolder}")
    .replace(/^\.(?:$|(?=\/))/, "${PLUGIN_ROOT}");
}

/** The plugin's servers as the entries of an `mcp_config.json`. A path that starts `./` is the plugin's own. */
export function serversOf(tree: Tree, { root, manifest, ownsRoot }: Pack, notes: string[]): Json {
  const named = asStrings(manifest?.mcpServers).flatMap((path) => within(root, path) ?? []);
  const files = [...(ownsRoot ? SERVER_FILES.map((name) => posix.join(root, name)) : []), ...named];
  const sets = files
    .flatMap((path) => jsonIn(tree, path, notes))
    .map((json) => json.mcpServers ?? json.servers ?? json);
  const entries = [...sets, manifest?.mcpServers]
    .flatMap((set) => Object.entries(asObject(set)))
    .filter(([, entry]) => isObject(entry));
  // A bare "." among the arguments means the project to most servers, and only `cwd` says otherwise.
  const convert = (key: string, value: unknown) =>
    typeof value === "string" && (value !== "." || key === "cwd") ? inOurWords(value) : value;
  return JSON.parse(JSON.stringify(Object.fromEntries(entries)), convert);
}
