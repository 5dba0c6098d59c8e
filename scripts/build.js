import { chmodSync, readdirSync } from "node:fs";
import { build } from "rolldown";

// CommonJS, because Node's ES module loader alone costs almost half of a bare start, and hooks pay it on every call.
await build({
  input: { roost: "src/bin.ts" },
  platform: "node",
  external: ["libsql", "@napi-rs/keyring", "node:sqlite"],
  resolve: { mainFields: ["module", "main"] },
  transform: { target: "node20" },
  output: {
    dir: "dist",
    cleanDir: true,
    format: "cjs",
    dynamicImportInCjs: false,
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name]-[hash].cjs",
    comments: { legal: true, annotation: false, jsdoc: false },
  },
});
chmodSync("dist/roost.cjs", 0o755);

for (const step of readdirSync(import.meta.dirname).filter((name) => name.startsWith("build-"))) {
  await import(`./${step}`);
}
