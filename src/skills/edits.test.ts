import { expect, test } from "vitest";
import { applyEdits } from "./edits.ts";

test.each<[string, [number, number, string][], string]>([
  [
    "insertions come before a replacement at their place",
    [
      [1, 2, "X"],
      [1, 1, "1"],
      [1, 1, "2"],
    ],
    "a12Xcde",
  ],
  [
    "removals that overlap all happen",
    [
      [0, 2, ""],
      [1, 4, ""],
    ],
    "e",
  ],
  [
    "an insertion inside a removal is kept",
    [
      [0, 3, ""],
      [1, 1, "1"],
    ],
    "1de",
  ],
  [
    "of two replacements of one stretch, the first holds",
    [
      [1, 4, "X"],
      [1, 3, "Y"],
    ],
    "aXe",
  ],
])("%s", (_, edits, result) => {
  expect(
    applyEdits(
      "abcde",
      edits.map(([start, end, text]) => ({ start, end, text })),
    ),
  ).toBe(result);
});
