import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { machine } from "../support/fixtures.ts";
import { REPO, ROOST } from "../support/machine.ts";
import { snapshot, valueIn, writeSkill } from "./support.ts";

/** Kills its own process just before the nth step that makes or removes a name among the hosts' files. */
const KILLER = `const fs = require("node:fs");
let left = Number(process.env.STEPS);
for (const name of ["renameSync", "symlinkSync", "unlinkSync", "rmSync"]) {
  const real = fs[name];
  fs[name] = (...args) => {
    const matters = args.some((path) => /\\.claude\\.json$|skills.deploy$|hosts.(ledger|state)\\.json$/.test(path));
    if (matters && left-- === 0) process.kill(process.pid, "SIGKILL");
    return real(...args);
  };
}`;

test.each(["import", "disconnect"])(
  "after a kill at any step of %s, disconnect gives everything back",
  async (command) => {
    const on = machine();
    const db = { command: "node", args: [join(REPO, "test/support/fixture-server.js")] };
    const file = on.write(".claude.json", `{"mcpServers":   {"db": ${JSON.stringify(db)}}}`);
    writeSkill(on, ".claude/skills/deploy");
    const killer = on.write("killer.cjs", KILLER);
    const before = snapshot(on);

    let steps = 0;
    for (let finished = false; !finished; steps++) {
      await on.ok([command === "import" ? "connect" : "import", "--only", "gateway,skills"]);
      const env = { STEPS: String(steps) };
      finished = (await on.run(process.execPath, ["--require", killer, ROOST, command], { env })).code === 0;
      expect(Object.keys(valueIn(file, "mcpServers")).length).toBeGreaterThan(0);
      // A killed process leaves its lock, which would take some seconds to go stale.
      for (const name of readdirSync(join(on.roostHome, "hosts")))
        if (name.endsWith(".lock")) rmSync(join(on.roostHome, "hosts", name), { recursive: true, force: true });
      await on.ok(["disconnect"]);
      expect(snapshot(on), `killed at step ${steps}`).toEqual(before);
    }
    expect(steps).toBeGreaterThan(4);
  },
);
