import { rmSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { writeSkills } from "../../bench/generate-skills.ts";
import { machine } from "../support/fixtures.ts";
import { installHost, runHost } from "../support/hosts.ts";

/** Enough to pass the limits of the hosts that have one. */
const SKILLS = 400;
const SKILL_FOLDERS = {
  "claude-code": ".claude/skills",
  codex: ".agents/skills",
  gemini: ".agents/skills",
  opencode: ".agents/skills",
};

test.each(Object.entries(SKILL_FOLDERS))("the budget is close to what %s really sends", async (host, folder) => {
  const laptop = machine();
  const cwd = laptop.project("shop");
  installHost(laptop, host);
  const sent = async () => countTokens((await runHost(laptop, host, { cwd, allowAll: true })).requests[0].text);
  const bare = await sent();
  writeSkills(join(laptop.home, folder), SKILLS);
  const direct = (await sent()) - bare;
  rmSync(join(laptop.home, folder), { recursive: true });

  writeSkills(join(laptop.nest, "plugins/collection/skills"), SKILLS);
  await laptop.ok(["connect", host, "--yes"]);
  const through = (await sent()) - bare;
  const [budget] = (await laptop.json(["budget"], { cwd })).hosts;
  for (const ratio of [budget.without.total / direct, budget.with.total / through]) {
    expect(ratio).toBeGreaterThan(0.7);
    expect(ratio).toBeLessThan(1.3);
  }
});
