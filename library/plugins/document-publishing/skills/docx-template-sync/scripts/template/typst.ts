import { run } from "../../../../../../lib/tools.ts";
import type { Fingerprint, Look } from "./fingerprint.ts";

const SONG = ["SimSun", "Songti SC", "Noto Serif CJK SC", "Source Han Serif SC"];
const HEI = ["SimHei", "Microsoft YaHei", "PingFang SC", "Noto Sans CJK SC", "Source Han Sans SC"];

/** Typst knows a font by its English name, and Office's fonts are often absent. The first match applies. */
const STAND_INS: [RegExp, string[]][] = [
  [/仿宋|fangsong/i, ["FangSong", "STFangsong", ...SONG]],
  [/楷|kai/i, ["KaiTi", "Kaiti SC", "STKaiti", ...SONG]],
  [/雅黑|yahei/i, ["Microsoft YaHei", ...HEI]],
  [/等线|dengxian/i, ["DengXian", ...HEI]],
  [/黑|hei\b/i, HEI],
  [/\p{sc=Han}|simsun|song|ming/iu, SONG],
  [/calibri/i, ["Carlito", "Arial", "Liberation Sans"]],
  [/cambria/i, ["Caladea", "Times New Roman", "Liberation Serif"]],
  [/arial|helvetica|aptos|segoe|verdana|sans/i, ["Arial", "Liberation Sans", "DejaVu Sans"]],
  [/courier|consolas|mono/i, ["Liberation Mono", "DejaVu Sans Mono"]],
  [/./, ["Times New Roman", "Liberation Serif", "Libertinus Serif"]],
];

const COUNTING: Record<string, string> = {
  upperRoman: "I",
  lowerRoman: "i",
  upperLetter: "A",
  lowerLetter: "a",
  chineseCounting: "一",
  chineseCountingThousand: "一",
  japaneseCounting: "一",
  taiwaneseCountingThousand: "一",
  chineseLegalSimplified: "壹",
  decimalEnclosedCircle: "①",
  decimalEnclosedCircleChinese: "①",
};

const quoted = (text: string) => JSON.stringify(text);
const pt = (length: number) => `${Number(length.toFixed(2))}pt`;

function fontPicker(): (wanted: string, standIns?: string[]) => string {
  const installed = new Set(run("typst", ["fonts"]).toLowerCase().split("\n"));
  const told = new Set<string>();
  return (wanted, standIns = []) => {
    const candidates = [wanted, ...standIns, ...(STAND_INS.find(([names]) => names.test(wanted))?.[1] ?? [])];
    const found = candidates.find((name) => installed.has(name.toLowerCase())) ?? wanted;
    if (found !== wanted && !told.has(wanted)) console.log(`Typst has no font named ${wanted}: using ${found}.`);
    told.add(wanted);
    return quoted(found);
  };
}

function numberingRule(headings: Look[]): string[] {
  if (!headings.some((look) => look.numbering)) return [];
  const branches = headings.map(({ numbering }, level) => {
    const pieces = (numbering?.text ?? "").split(/(%\d)/).filter(Boolean);
    const terms = pieces.map((piece) => {
      if (!/^%\d$/.test(piece)) return quoted(piece);
      const at = Number(piece[1]) - 1;
      const format = numbering?.format === "decimal" ? "" : (headings[at]?.numbering?.format ?? "");
      return `numbering("${COUNTING[format] ?? "1"}", n.at(${at}))`;
    });
    return `  if n.len() == ${level + 1} { ${terms.join(" + ") || "none"} }`;
  });
  return ["set heading(numbering: (..counts) => {", "  let n = counts.pos()", ...branches, "})"];
}

/** Only set rules are used, since pandoc no longer sees a heading that a show rule has rebuilt. */
export function typstTemplate({ language, page, body, title, caption, headings }: Fingerprint): string {
  const pick = fontPicker();
  const eastAsian = ["zh", "ja", "ko"].includes(language);
  // Word's single line is the font's own height: about 1.15 em for Latin faces, and 1.3 em for Chinese ones.
  const leading = ({ line, size }: Look) =>
    ("exact" in line ? line.exact : line.multiple * size * (eastAsian ? 1.3 : 1.15)) - size;
  const text = (look: Look) => {
    const wanted = look.eastAsiaFont ?? "SimSun";
    const han = () => pick(wanted, /\p{sc=Han}|hei|kai|song|sun|deng/iu.test(wanted) ? [] : SONG);
    const font = eastAsian ? `((name: ${pick(look.font)}, covers: "latin-in-cjk"), ${han()})` : pick(look.font);
    const face = `weight: "${look.bold ? "bold" : "regular"}", style: "${look.italic ? "italic" : "normal"}"`;
    return `set text(font: ${font}, size: ${pt(look.size)}, ${face}, fill: rgb("${look.color}"))`;
  };
  const rules = (selector: string, look: Look | undefined) => {
    if (!look) return [];
    const gap = (leading(look) + leading(body)) / 2;
    return [
      text(look),
      `set align(${look.align === "justify" ? "left" : look.align})`,
      `set block(above: ${pt(Math.max(look.spaceBefore, body.spaceAfter) + gap)}, below: ${pt(look.spaceAfter + gap)})`,
    ].map((rule) => `show ${selector}: ${rule}`);
  };
  const margins = Object.entries(page.margins).map(([side, length]) => `${side}: ${pt(length)}`);
  const spacing = leading(body) + Math.max(body.spaceBefore, body.spaceAfter);
  const lines = [
    "set document(title: title)",
    `set page(width: ${pt(page.width)}, height: ${pt(page.height)}, numbering: ${page.numbered ? '"1"' : "none"})`,
    `set page(margin: (${margins.join(", ")}))`,
    text(body),
    "// A line is then 1 em tall, so that size plus leading is Word's line pitch.",
    `set text(lang: "${language}", top-edge: 0.8em, bottom-edge: -0.2em)`,
    `set par(justify: ${body.align === "justify"}, leading: ${pt(leading(body))}, spacing: ${pt(spacing)})`,
    `set par(first-line-indent: (amount: ${pt(body.firstLineIndent)}, all: true))`,
    "show figure.where(kind: table): set figure.caption(position: top)",
    ...numberingRule(headings),
    ...headings.flatMap((look, level) => rules(`heading.where(level: ${level + 1})`, look)),
    ...rules("std.title", title),
    ...(caption ? [`show figure.caption: ${text(caption)}`] : []),
    "if title != none { std.title(title) }",
    "body",
  ];
  return `#let template(title: none, body) = {\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;
}
