import { expect, test } from "vitest";
import { sungLines } from "./lyrics.ts";

test.each([
  ["labels and credits", "作词：某某\n[Intro]\n(Chorus)\nOh (oh)\nVerse 2:\n（间奏）\n港口\n副歌：\nOh (oh)"],
  ["old Mac line ends", "Oh (oh)\r港口\rOh (oh)"],
  ["LRC with repeats and word times", "[ti:Song]\n[00:01.00][01:00.00]Oh (oh)\n[00:09.00]<00:09.00>港<00:09.50>口"],
  ["LRC whose times are wrong", "[00:09.00]Oh (oh)\n[00:01.00]港口\n[00:05.00]Oh (oh)"],
  [
    "SRT",
    ["Oh (oh)", "港口", "Oh (oh)"].map((line, at) => `${at + 1}\n00:00:01,000 --> 00:00:02,000\n${line}\n`).join("\n"),
  ],
])("only what is sung is read from %s", (_, text) => {
  expect(sungLines(text)).toEqual(["Oh (oh)", "港口", "Oh (oh)"]);
});

test("a line that only looks like a label is sung", () => {
  expect(sungLines("Bridge\n1999\n(hold on)")).toEqual(["Bridge", "1999", "(hold on)"]);
});
