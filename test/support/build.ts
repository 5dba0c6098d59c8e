import { execFileSync } from "node:child_process";

let built = false;

/** Tests run the bundle that ships, so it is built first. */
export function setup() {
  if (!built) execFileSync(process.execPath, ["scripts/build.js"], { stdio: "inherit" });
  built = true;
}
