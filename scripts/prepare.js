import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

// A global install from a git URL runs `prepare` without dev dependencies (npm/cli#8440).
if (!existsSync("node_modules/rolldown")) {
  const flags = ["--global=false", "--prefix=.", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  execFileSync(process.execPath, [process.env.npm_execpath, "ci", ...flags], { stdio: ["ignore", 2, 2] });
}
await import("./build.js");
