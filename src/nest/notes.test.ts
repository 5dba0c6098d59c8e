import fc from "fast-check";
import { expect, test } from "vitest";
import { formatNote, splitBlocks, splitNotes } from "./notes.ts";

const pieces = [
  "- ",
  "\n",
  "\r\n",
  "  ",
  "# ",
  "```",
  "---",
  "<!--",
  "-->",
  "<!-- roost id=x -->",
  "=======",
  "a",
  "成语",
  "%",
  "> ",
];
const markdown = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((parts) => parts.join(""));

const FILE = `# MEMORY -- laptop/claude-a7k2

> Private memory.
> Written by this agent.

---

_No memory yet._

## Tools
- 2026-01-02 Use pnpm <!-- roost id=a1 key=package%20manager -->
  because npm is slow.
* wrapped
by hand

A paragraph.
<<<<<<< HEAD
1. 今天玩成语接龙游戏
`;

test.each([FILE, `\ufeff${FILE.replaceAll("\n", "\r\n")}`, FILE.replaceAll("\n", "\r")])(
  "list items and paragraphs are notes, and nothing else is",
  (file) => {
    const notes = splitNotes(file);
    expect(notes.map(({ text }) => text)).toEqual([
      "Use pnpm\nbecause npm is slow.",
      "wrapped\nby hand",
      "A paragraph.",
      "今天玩成语接龙游戏",
    ]);
    expect(notes[0]).toMatchObject({
      id: "a1",
      date: "2026-01-02",
      outline: ["## Tools"],
      attrs: { key: "package manager" },
    });
    expect(notes.map(({ id }) => id)).toEqual(splitNotes(FILE).map(({ id }) => id));
  },
);

test("any text, appended to any file, reads back as one note", () => {
  const property = fc.property(markdown, markdown, markdown, (file, words, key) => {
    const text = `x${words}`.replaceAll("\r\n", "\n").trim();
    const notes = splitNotes(`${file}\n${formatNote({ date: "2026-01-02", text, attrs: { id: "new", key } })}`);
    expect(notes.at(-1)).toMatchObject({ id: "new", attrs: { key } });
    expect(notes.at(-1)?.text).toBe(text.replace(/ *(?=\n|$)/, ""));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("blocks are in order, and leave out only blank lines", () => {
  const property = fc.property(markdown, (file) => {
    const blocks = splitBlocks(file).map(({ start, end }) => file.slice(start, end));
    expect(blocks.join("").replace(/\s/g, "")).toBe(file.replace(/\s/g, ""));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
