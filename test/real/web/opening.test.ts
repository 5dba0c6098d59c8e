import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { machine } from "../../support/fixtures.ts";
import { ROOST } from "../../support/machine.ts";
import { startServe } from "../../support/serve.ts";
import { tool } from "../../support/tools.ts";
import { launchChromium } from "./browser.ts";

test("on a terminal it opens the browser, with a ticket that works once and not with the token", async () => {
  const on = machine();
  const opener = on.write("opener", '#!/bin/sh\nprintf %s "$1" > ~/address.part && mv ~/address.part ~/address\n');
  chmodSync(opener, 0o755);
  const command = `'${process.execPath}' '${ROOST}' serve --port 0`;
  const terminal = spawn("script", ["-qc", command, "/dev/null"], {
    cwd: on.home,
    env: { ...on.env, BROWSER: opener },
  });
  const exited = once(terminal, "exit");
  onTestFinished(async () => {
    terminal.stdin.write("\x03");
    await exited;
  });
  await expect.poll(() => existsSync(join(on.home, "address"))).toBe(true);
  const address = on.read("address");
  expect(address).not.toContain(JSON.parse(on.read(".roost/serve.json")).token);

  const browser = await launchChromium(on);
  onTestFinished(() => browser.close());
  for (const expected of ["There is no nest yet", "This page needs its token"]) {
    const page = await browser.newPage();
    await page.goto(address);
    await page.getByText(expected).waitFor();
  }
});

test("Claude Code connects to /mcp", async () => {
  const on = machine();
  const served = await startServe(on);
  onTestFinished(served.stop);
  const env = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", DISABLE_AUTOUPDATER: "1" };
  const roost = {
    type: "http",
    url: `${served.mcp}?workspace=~`,
    headers: { Authorization: `Bearer ${served.mcpToken}` },
  };
  on.write(".claude.json", { mcpServers: { roost } });
  expect((await on.run(tool("claude"), ["mcp", "list"], { env })).stdout).toMatch(/roost: .* Connected/);
});
