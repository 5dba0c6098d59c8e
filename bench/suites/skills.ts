import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import type { Machine } from "../../test/support/machine.ts";
import { writeSkills } from "../generate-skills.ts";
import { type Bench, median, type Suite } from "../harness.ts";

const SKILLS = 1700;

async function residentTokens(on: Machine): Promise<number> {
  const client = await on.mcp();
  const { tools } = await client.listTools();
  const text = (client.getInstructions() ?? "") + JSON.stringify(tools);
  await client.close();
  return countTokens(text);
}

/** Lint exits 1 when it finds faults, so its answer is checked instead. */
async function check(on: Machine, command: string, amount: number): Promise<void> {
  const { stdout, stderr } = await on.roost(["skill", command, "--json"]);
  if (!stdout || JSON.parse(stdout).skills < amount) throw new Error(`skill ${command} missed skills.\n${stderr}`);
}

async function changes(bench: Bench): Promise<void> {
  const on = bench.machine();
  const baseline = await bench.bareNode();
  const once = async (name: string, ...args: string[]) => {
    const start = performance.now();
    await on.ok(args);
    bench.report({ name, value: performance.now() - start, unit: "ms", baseline });
  };
  const [first] = writeSkills(join(on.home, "collection"), SKILLS);
  await once("skill add, a collection of 1,700", "skill", "add", "collection");
  await once("skill update, 1,700 unchanged", "skill", "update");
  await once("skill list, 1,700", "skill", "list");
  await once("skill route, 1,700", "skill", "route", "tune a slow postgres query");
  await once("skill move, among 1,700", "skill", "move", first?.name ?? "", "hub");
  writeSkills(join(on.nest, "skills"), 200, 2);
  await once("skill organize, 200 flat, applied", "skill", "organize", "--yes");
}

export const suite: Suite = async (bench) => {
  const [small, large] = [bench.machine(), bench.machine()];
  const before = await residentTokens(small);
  const skills = writeSkills(join(small.nest, "plugins/collection/skills"), SKILLS);
  const listed = countTokens(skills.map(({ name, description }) => `- ${name}: ${description}`).join("\n"));
  bench.report({
    name: "resident tokens added by 1,700 lazy skills",
    value: (await residentTokens(small)) - before,
    unit: "tokens",
    baseline: { name: "listed by a host", value: listed },
    target: { atMost: 150 },
  });

  writeSkills(join(large.nest, "plugins/collection/skills"), SKILLS * 10);
  for (const command of ["lint", "overlap"]) {
    const baseline = await bench.bareNode();
    const value = await median(5, () => check(small, command, SKILLS));
    bench.report({
      name: `skill ${command}, 1,700 skills`,
      value,
      unit: "ms",
      baseline,
      target: { atMost: 60, ratio: true },
    });
    bench.report({
      name: `skill ${command}, 17,000 skills`,
      value: await median(1, () => check(large, command, SKILLS * 10)),
      unit: "ms",
      baseline: { name: "1,700 skills", value },
      target: { atMost: 12, ratio: true },
    });
  }
  await changes(bench);
};
