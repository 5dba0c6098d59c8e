import { chmodSync, readdirSync, writeFileSync } from "node:fs";
import { build } from "rolldown";
import { noticesOf, packagesIn } from "./notices.js";

// CommonJS, because Node's ES module loader alone costs almost half of a bare start, and hooks pay it on every call.
const { output } = await build({
  input: "src/bin.ts",
  platform: "node",
  external: ["libsql", "@napi-rs/keyring", "node:sqlite"],
  resolve: { mainFields: ["module", "main"] },
  transform: { target: "node20" },
  output: {
    dir: "dist",
    cleanDir: true,
    format: "cjs",
    dynamicImportInCjs: false,
    entryFileNames: "[name]-[hash].cjs",
    chunkFileNames: "[name]-[hash].cjs",
    comments: { legal: true, annotation: false, jsdoc: false },
  },
});

await build({
  input: "src/loader.ts",
  platform: "node",
  transform: {
    target: "node20",
    define: { FIRST_CHUNK: JSON.stringify(output.find((chunk) => chunk.isEntry).fileName) },
  },
  output: { file: "dist/roost.cjs", format: "cjs" },
});
chmodSync("dist/roost.cjs", 0o755);

// Each further step exports what it built as `bundles`.
const chunks = [...output];
for (const step of readdirSync(import.meta.dirname).filter((name) => name.startsWith("build-"))) {
  const { bundles = [] } = await import(`./${step}`);
  chunks.push(...bundles.flatMap((bundle) => bundle.output));
}
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", noticesOf(packagesIn(chunks)));
