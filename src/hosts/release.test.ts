import { dirname } from "node:path";
import { expect, test } from "vitest";
import { machine } from "../../test/support/fixtures.ts";
import { isNewer } from "./release.ts";

test.each([
  ["1.0.0", "1.0.0-rc.1"],
  ["1.10.0", "1.9.0"],
  ["0.1.0", undefined],
])("%s is newer than %s", (later, earlier) => {
  const on = machine();
  const [a, b] = [later, earlier].map((version, at) => dirname(on.write(`${at}/package.json`, { version })));
  expect([isNewer(a, b), isNewer(b, a)]).toEqual([true, false]);
});
