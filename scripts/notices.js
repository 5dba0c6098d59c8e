// The licences of the libraries that bundles hold, taken from the modules that the bundler really kept.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;
/**
 * The MCP SDK is published with Ajv and others bundled in, and without their licences. Those that nothing else brings
 * are dev dependencies for their licence files alone.
 */
const INLINED = /^\/\/#region .*\.pnpm\/.*\/(node_modules\/(?:@[^/]+\/)?[^/]+)/gm;

/** The folders of the packages that have code in these chunks. */
export function packagesIn(chunks) {
  const kept = chunks
    .flatMap((chunk) => Object.entries(chunk.modules ?? {}))
    .filter(([id, module]) => PACKAGE_FOLDER.test(id) && module.renderedLength > 0);
  return kept.flatMap(([id]) => [
    PACKAGE_FOLDER.exec(id)[0],
    ...Array.from(
      id.includes("@modelcontextprotocol") ? readFileSync(id, "utf8").matchAll(INLINED) : [],
      (match) => match[1],
    ),
  ]);
}

function noticeOf(folder) {
  const { name, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const stated = `By ${author?.name ?? author ?? "its authors"}, under https://spdx.org/licenses/${license}.html`;
  return `${"-".repeat(80)}\n${name}${license ? ` (${license})` : ""}\n\n${texts.join("\n\n") || stated}\n`;
}

export function noticesOf(packages) {
  const notices = new Set([...new Set(packages)].map(noticeOf));
  return `This software holds code from these libraries.\n\n${[...notices].sort().join("\n")}`;
}
