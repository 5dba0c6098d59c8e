import fc from "fast-check";
import { expect, test } from "vitest";
import { lineSplitter } from "./lines.ts";

test("however the text is cut into chunks, the same lines come out, and each long one is reported once", () => {
  const chunk = fc.string({ unit: fc.constantFrom("a", "中", "\n", "\r", "aaaa") });
  const check = (chunks: string[]) => {
    const seen: string[] = [];
    const splitter = lineSplitter(
      8,
      (line) => seen.push(line),
      () => seen.push("long"),
    );
    for (const text of chunks) splitter.push(text);
    splitter.end();
    const lines = chunks.join("").split("\n");
    expect(seen).toEqual(lines.map((line) => (line.length > 8 ? "long" : line.replace(/\r$/, ""))).filter(Boolean));
  };
  fc.assert(fc.property(fc.array(chunk), check), { seed: 1, numRuns: 500 });
});
