// Bundles each skill's helper with its libraries, so that a plugin folder runs wherever it is copied.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";

const sourcesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => path.endsWith(".ts") && !path.endsWith(".test.ts"))
    .map((path) => join(folder, path));
const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const bundleOf = (helper) => helper.replace(/\.ts$/, ".mjs");

const library = sourcesIn("library");
const newest = Math.max(...[...library, ...sourcesIn("src/core"), "package-lock.json"].map(changedAt));

await Promise.all(
  library
    .filter((file) => /[\\/]scripts[\\/][^\\/]+$/.test(file) && changedAt(bundleOf(file)) <= newest)
    .map((helper) =>
      build({
        input: helper,
        platform: "node",
        resolve: { mainFields: ["module", "main"] },
        transform: { target: "node20" },
        output: {
          file: bundleOf(helper),
          format: "esm",
          codeSplitting: false,
          comments: { legal: true, annotation: false, jsdoc: false },
        },
      }),
    ),
);
