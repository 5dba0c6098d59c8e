import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REPO } from "./support/machine.ts";

const read = (...path: string[]) => readFileSync(join(REPO, ...path), "utf8");
const filesIn = (folder: string, names: RegExp) =>
  (readdirSync(join(REPO, folder), { recursive: true }) as string[])
    .filter((path) => names.test(path))
    .map((path) => read(folder, path));

/** The bundler heads each module with a comment that has its path. */
const librariesIn = (code: string) =>
  new Set(Array.from(code.matchAll(/^\/\/.*node_modules\/((?:@[^/]+\/)?[^/]+)\//gm), (match) => match[1]));

test("the notices name each library in a bundle, with its licence text, and no build tool", () => {
  const notices = read("dist/THIRD-PARTY-NOTICES.txt");
  const libraries = librariesIn([...filesIn("dist", /\.cjs$/), ...filesIn("library", /\.mjs$/)].join("\n"));
  expect(libraries.size).toBeGreaterThan(30);
  for (const name of [...libraries, "ajv"]) expect(notices).toContain(`-\n${name} (`);
  expect(notices).toContain(read("node_modules/commander/LICENSE").trim());
  expect(notices).not.toContain("-\nvitest (");
});

test("each helper carries the notices of its own libraries", () => {
  for (const code of filesIn("library", /\.mjs$/)) {
    const named = Array.from(code.matchAll(/^-{80}\n(\S+) \(/gm), (match) => match[1]);
    expect(named).toEqual(expect.arrayContaining(["commander", ...librariesIn(code)]));
    expect(named).not.toContain("undici");
  }
});
