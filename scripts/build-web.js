// Bundles the dashboard's page into dist/web, from where `roost serve` sends it.
import { cpSync } from "node:fs";
import { build } from "rolldown";

export const bundles = [
  await build({
    input: "src/web/client/main.tsx",
    platform: "browser",
    output: { file: "dist/web/app.js", format: "esm", minify: true, comments: { legal: true } },
  }),
];
cpSync("src/web/client/static", "dist/web", { recursive: true });
