import { expect, test } from "vitest";
import { commitAll, machine, writeAll } from "./support.ts";

test("what git ignores in a folder stays out of the nest, unless it is named", async () => {
  const laptop = machine();
  const files = { ".gitignore": "private/\n", "guide.md": "Open.", "private/pay.txt": "Closed." };
  commitAll(laptop, writeAll(laptop, "docs", files));
  const { added, notes } = await laptop.json(["knowledge", "add", "docs"]);
  expect(added).toMatchObject([{ ref: "knowledge:docs/guide" }]);
  expect(notes).toEqual(["Ignored by git, so not copied unless named: private"]);
  expect(await laptop.ok(["knowledge", "add", "docs/private"])).toContain("Added knowledge:private/pay");
});

test("an item is found by its front matter, and answers to its file's name", async () => {
  const laptop = machine();
  laptop.write("On call.md", "---\ntitle: Zebra runbook\ntags:\n  - quagga\n---\n# Steps\nRestart it.\n");
  await laptop.ok(["knowledge", "add", "On call.md"]);
  for (const word of ["zebra", "quagga"]) expect(await laptop.ok(["search", word])).toMatch(/^knowledge:On-call#steps/);
  expect(await laptop.ok(["read", "knowledge:On call.md#Steps"])).toContain("Restart it.");
  expect((await laptop.roost(["knowledge", "add", "On call.md", "b.md", "--name", "c"])).code).toBe(2);
  expect(await laptop.ok(["knowledge", "remove", "On call.md"])).toContain("Removed knowledge:On-call");
});

test("an item of a plugin that is off says so", async () => {
  const laptop = machine();
  await laptop.ok(["plugin", "off", "media-processor", "--global"]);
  expect((await laptop.roost(["read", "knowledge:media-processor/audio-tags"])).stderr).toContain("is off here");
});
