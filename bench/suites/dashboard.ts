import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { startServe } from "../../test/support/serve.ts";
import { median, type Suite } from "../harness.ts";
import { fillNest } from "../large-nest.ts";

/** What each page asks for when it opens. */
const PAGES: Record<string, Record<string, object>> = {
  overview: { overview: {}, budget: {} },
  notes: { "memory list": { limit: 50 }, facets: {} },
  history: { "memory history": { limit: 50 } },
  context: { context: { agent: "laptop/codex", project: "github.com/acme/shop" } },
  mail: { "mail thread": { limit: 50 } },
  search: { search: { query: "session cache timed out", limit: 30 } },
  review: { review: {} },
  servers: { servers: {} },
  skills: { "plugin list": {} },
};

export const suite: Suite = async (bench) => {
  for (const notes of [10, 50_000]) {
    const on = bench.machine();
    const env = { ROOST_SYNC: "manual" };
    const cwd = on.project("shop", "git@github.com:acme/shop.git");
    await on.ok(["init", "--no-connect"], { env });
    fillNest(on.nest, { notes, messages: notes / 50 });
    for (const command of [["sync"], ["index"], ["distill", "--no-review"]]) await on.ok(command, { cwd, env });

    const baseline = await bench.bareNode();
    const served = await startServe(on, { cwd, env });
    try {
      const load = (page: Record<string, object> = {}) =>
        Promise.all(Object.entries(page).map(([name, input]) => served.api(name, input)));
      const began = performance.now();
      await load(PAGES.overview);
      bench.report({ name: `first overview, ${notes} notes`, value: performance.now() - began, unit: "ms", baseline });
      for (const [name, page] of Object.entries(PAGES)) {
        bench.report({
          name: `${name}, ${notes} notes`,
          value: await median(5, () => load(page)),
          unit: "ms",
          baseline,
        });
      }
      const afterNote = await median(5, (run) => {
        appendFileSync(join(on.nest, "shared/memory.md"), `- Fact number ${run}.\n`);
        return load(PAGES.notes);
      });
      bench.report({ name: `notes after a change, ${notes} notes`, value: afterNote, unit: "ms", baseline });
    } finally {
      await served.stop();
    }
  }
};
