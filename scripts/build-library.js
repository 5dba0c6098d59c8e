// Bundles each skill's helper with its libraries, so that a plugin folder runs wherever it is copied.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { noticesOf, packagesIn } from "./notices.js";

const helpers = readdirSync("library", { recursive: true })
  .filter((path) => /[\\/]scripts[\\/][^\\/.]+\.ts$/.test(path))
  .map((path) => join("library", path));

export const bundles = await Promise.all(
  helpers.map((helper) =>
    build({
      input: helper,
      platform: "node",
      resolve: { mainFields: ["module", "main"] },
      transform: { target: "node20" },
      output: {
        file: helper.replace(/\.ts$/, ".mjs"),
        format: "esm",
        codeSplitting: false,
        comments: { legal: true, annotation: false, jsdoc: false },
        // A skill is copied without the package around it, so its helper carries its own notices.
        postFooter: (chunk) => `/*!\n${noticesOf(packagesIn([chunk])).replaceAll("*/", "* /")}*/`,
      },
    }),
  ),
);
