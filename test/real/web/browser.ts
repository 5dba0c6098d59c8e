import { execFileSync } from "node:child_process";
import { type Browser, chromium } from "playwright-core";
import type { Machine } from "../../support/machine.ts";

export function launchChromium(on: Machine): Promise<Browser> {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, env: on.env });
}

/** Every page of the dashboard, by its address. */
export const PAGES = [
  "overview",
  "memory",
  "memory?tab=history",
  "memory?tab=context",
  "memory?tab=mail",
  "search?q=release",
  "review",
  "servers",
  "servers?name=everything",
  "servers?name=everything&tab=tools",
  "servers?name=everything&tab=try&tool=get-sum",
  "servers?name=mysql",
  "skills",
  "skills?tab=library",
  "skills?tab=overlap",
  "skills?tab=lint",
];
