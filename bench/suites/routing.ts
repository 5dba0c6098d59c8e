import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Suite } from "../harness.ts";

type HeldOut = { skills: Record<string, Record<"en" | "zh", string[]>> };

/** Only totals are printed. Looking at the misses and mending them would turn these requests into training data. */
export const suite: Suite = async (bench) => {
  const machine = bench.machine();
  const { skills } = JSON.parse(
    readFileSync(join(import.meta.dirname, "../data/routing-held-out.json"), "utf8"),
  ) as HeldOut;
  for (const [language, name] of [
    ["en", "English"],
    ["zh", "Chinese"],
  ] as const) {
    const ranks: number[] = [];
    for (const [skill, requests] of Object.entries(skills)) {
      for (const request of requests[language]) {
        const { routes } = await machine.json<{ routes: { ref: string }[] }>([
          "skill",
          "route",
          request,
          "--limit",
          "3",
        ]);
        ranks.push(routes.findIndex(({ ref }) => ref === `skill:${skill}`));
      }
    }
    const share = (hit: (rank: number) => boolean) => (100 * ranks.filter(hit).length) / ranks.length;
    const of = `${ranks.length} held-out ${name} requests`;
    bench.report({
      name: `right skill first, ${of}`,
      value: share((rank) => rank === 0),
      unit: "%",
      target: { atLeast: 90 },
    });
    bench.report({ name: `right skill in the first three, ${of}`, value: share((rank) => rank >= 0), unit: "%" });
  }
};
