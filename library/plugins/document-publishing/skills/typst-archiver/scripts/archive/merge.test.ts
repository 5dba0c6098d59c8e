import fc from "fast-check";
import { expect, test } from "vitest";
import { applyEdits } from "../../../../../../../src/skills/edits.ts";
import { merge } from "./merge.ts";
import { asides, markupOf, paragraphsOf } from "./paragraphs.ts";
import { scanSource } from "./source.ts";

const inlines = (text: string) =>
  text.split(" ").flatMap((c, at) => [...(at ? [{ t: "Space" }] : []), { t: "Str", c }]);
const word = (paragraphs: string[]) => paragraphsOf(paragraphs.map((text) => ({ t: "Para", c: inlines(text) })));

function merged(text: string, sent: string[], edited: string[]) {
  const outcomes = merge(scanSource({ path: "main.typ", text }), word(sent), word(edited));
  const edits = outcomes.flatMap((outcome) => outcome.edits ?? []);
  return { text: applyEdits(text, edits), byHand: outcomes.filter((outcome) => !outcome.edits).length };
}

const PREAMBLE = "#let note = [the cat sat]\n// the cat sat\n#set text(\n  size: 11pt,\n)\n\n";

test("any edit to plain prose is merged exactly, below an untouched preamble", () => {
  const sentence = fc.array(fc.constantFrom("the", "cat", "sat", "on", "a", "mat", "猫", "42"), {
    minLength: 1,
    maxLength: 12,
  });
  const splice = fc.tuple(fc.nat(12), fc.nat(3), fc.array(fc.constantFrom("dog", "the", "狗"), { maxLength: 3 }));
  const fate = fc.oneof(fc.constantFrom("keep", "remove", "follow"), splice);
  fc.assert(
    fc.property(fc.array(fc.tuple(sentence, fate), { minLength: 1, maxLength: 6 }), fc.boolean(), (plan, wrapped) => {
      const sent = plan.map(([words]) => words.join(" "));
      const edited = plan.flatMap(([words, how], at) => {
        if (typeof how !== "string") return words.toSpliced(how[0], how[1], ...how[2]).join(" ") || [];
        return how === "remove" ? [] : [words.join(" "), ...(how === "follow" ? [`new text ${at}`] : [])];
      });
      const body = sent.map((text) => (wrapped ? text.replace(/(\S+ \S+) /g, "$1\n") : text)).join("\n\n");
      const { text, byHand } = merged(`${PREAMBLE}${body}\n`, sent, edited);
      expect(byHand).toBe(0);
      expect(text.startsWith(PREAMBLE.trimEnd())).toBe(true);
      const paragraphs = text.slice(PREAMBLE.trimEnd().length).split(/\n\s*\n/);
      expect(paragraphs.map((each) => each.trim().replaceAll("\n", " ")).filter(Boolean)).toEqual(edited);
    }),
    { seed: 1, numRuns: 1500 },
  );
});

test.each([
  ["beside a comment", "one two // why\nthree four", "one two three four", "one two four", "one two // why\nfour"],
  [
    "beside a reference",
    "See @fig for the trend",
    "See Figure 1 for the trend",
    "See Figure 1 on the trend",
    "See @fig on the trend",
  ],
  ["inside a call", "#align(center)[Signed by us]", "Signed by us", "Signed by them", "#align(center)[Signed by them]"],
  [
    "with signs that Typst would read",
    "It is cheap now",
    "It is cheap now",
    "It is $5 // *so* now",
    "It is \\$5 \\/\\/ \\*so\\* now",
  ],
])("an edit %s", (_, source, sent, edited, expected) => {
  expect(merged(source, [sent], [edited])).toEqual({ text: expected, byHand: 0 });
});

test("words that would open a list or heading inside an item or a footnote stay words", () => {
  const para = (text: string) => [{ t: "Para", c: inlines(text) }];
  const blocks = [
    { t: "BulletList", c: [para("= sum"), para("2024. A year - ours")] },
    { t: "Para", c: [{ t: "Note", c: para("- Ada") }] },
  ];
  const markup = paragraphsOf(blocks).map(({ tokens }) => markupOf(tokens));
  expect(markup).toEqual(["- \\= sum", "- 2024\\. A year - ours", "#footnote[\\- Ada]"]);
});

test("removing a paragraph that the author has added to is left to the agent", () => {
  const source = "First part here.\n\nSecond part here. And a new thought.\n";
  expect(merged(source, ["First part here.", "Second part here."], ["First part here."])).toEqual({
    text: source,
    byHand: 1,
  });
});

test.each([
  [
    "grew to many times its length",
    "Waste is under four percent.",
    `Waste is under four percent${", and so on".repeat(9)}.`,
  ],
  ["was rewritten around a few of its words", "Waste is low.", `Waste is${" and so on".repeat(9)} low.`],
])("a paragraph that %s is there once, however often the merge is run", (_, was, now) => {
  const [sent, edited] = [was, now].map((text) => ["It opens here.", text, "It ends there."]) as [string[], string[]];
  const once = merged(sent.join("\n\n"), sent, edited).text;
  expect(once).toBe(edited.join("\n\n"));
  expect(merged(once, sent, edited).text).toBe(once);
});

test("a caption that came back as an ordinary paragraph is reworded in its figure", () => {
  const text = '#figure(image("a.png"), caption: [Meals by month])';
  const sent = asides([{ t: "Para", c: inlines("Figure 1: Meals by month") }]);
  const outcomes = merge(scanSource({ path: "main.typ", text }), sent, word(["Figure 1: Meals by quarter"]));
  expect(
    applyEdits(
      text,
      outcomes.flatMap(({ edits }) => edits ?? []),
    ),
  ).toBe(text.replace("month", "quarter"));
});

test("the scanner ends on any text, with tokens in order", () => {
  const piece = fc.constantFrom(...'#[](){}$`"\\*_@<>/=-~ \n;a中😀', "#let ", "#footnote[", "/*", "\u00a0");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
      const places = scanSource({ path: "main.typ", text: pieces.join("") }).flatMap(({ start, end }) => [start, end]);
      expect(places).toEqual(places.toSorted((a, b) => a - b));
    }),
    { seed: 1, numRuns: 2000 },
  );
});
