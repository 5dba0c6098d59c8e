import { existsSync } from "node:fs";
import { readInput } from "../../../../../../lib/input.ts";

/** Where each manifest states its own version. */
const MANIFESTS = {
  "package.json": /^\s{0,4}"version":\s*"([^"]+)"/m,
  "Cargo.toml": /^\[(?:workspace\.)?package\]\n(?:(?!\[).*\n)*?version\s*=\s*"([^"]+)"/m,
  "pyproject.toml": /^\[(?:project|tool\.poetry)\]\n(?:(?!\[).*\n)*?version\s*=\s*["']([^"']+)/m,
};

/** The versions that the manifests in this folder state. */
export function statedVersions(): { manifest: string; stated: string }[] {
  return Object.entries(MANIFESTS).flatMap(([manifest, pattern]) => {
    const stated = existsSync(manifest) ? pattern.exec(readInput(manifest))?.[1] : undefined;
    return stated ? [{ manifest, stated }] : [];
  });
}
