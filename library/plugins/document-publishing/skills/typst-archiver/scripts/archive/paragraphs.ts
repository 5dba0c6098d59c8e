import { type Attributes, allNodes, nodesIn, type PandocNode } from "../../../../../../lib/pandoc.ts";
import { keyOf, type Token, WORD } from "./tokens.ts";

export interface WordToken extends Token {
  /** How it reads in a report. */
  text: string;
  /** How to write it in Typst. An equation or picture has no such form, and is left to the agent. */
  markup?: string;
}

export interface Paragraph {
  /** Whether it is in a table or figure, where it can be reworded but not added or removed. */
  boxed: boolean;
  /** Whether it is a caption or title, which the source may have in another order. */
  aside?: boolean;
  /** The depth of a list item. */
  indent: number;
  tokens: WordToken[];
}

const WRAPPERS: Record<string, [open: string, close: string, openKey?: string, closeKey?: string]> = {
  Strong: ["*", "*", "<strong>", "<strong>"],
  Emph: ["_", "_", "<emph>", "<emph>"],
  Note: ["#footnote[", "];", "<note>", "</note>"],
  Underline: ["#underline[", "];"],
  Strikeout: ["#strike[", "];"],
  Superscript: ["#super[", "];"],
  Subscript: ["#sub[", "];"],
};

function tokensOf(inlines: unknown): WordToken[] {
  const tokens: WordToken[] = [];
  let spaced = false;
  const push = (key: string, text: string, markup: string | undefined) => {
    tokens.push({ key, text, markup, spaced });
    spaced = false;
  };
  const wrap = (content: unknown, open: string, close: string, openKey = `<${open}>`, closeKey = `</${open}>`) => {
    push(openKey, open, open);
    nodesIn(content).forEach(visit);
    push(closeKey, close.replace(";", ""), close);
  };
  const visit = ({ t, c }: PandocNode): void => {
    const wrapper = WRAPPERS[t];
    if (wrapper) wrap(c, ...wrapper);
    else if (t === "Space" || t === "SoftBreak") spaced = true;
    else if (t === "LineBreak") push("<break>", "\\", "\\ ");
    else if (t === "Str") {
      for (const [text] of (c as string).matchAll(new RegExp(`\\s|${WORD.source}`, "gu"))) {
        if (text.trim()) push(keyOf(text), text, text.replace(/[\\#$*_@<[\]`~]/, "\\$&"));
        else spaced = true;
      }
    } else if (t === "Code" || t === "CodeBlock" || t === "Math") {
      const text = (c as [unknown, string])[1];
      const shown = t === "Math" ? `$${text}$` : `\`${text}\``;
      // Word processors respace an equation when they save it.
      push(
        `<${t === "Math" ? shown.replace(/\s|\\q?quad|\\[,;! ]/g, "") : shown}>`,
        shown,
        t === "Code" && !text.includes("`") ? shown : undefined,
      );
    } else if (t === "Image") push("<picture>", "(picture)", undefined);
    else if (t === "Link") {
      const [, content, [url]] = c as [Attributes, PandocNode[], [string]];
      if (url.startsWith("#") || !url) content.forEach(visit);
      else wrap(content, `#link(${JSON.stringify(url)})[`, "];");
    } else nodesIn(c).forEach(visit);
  };
  nodesIn(inlines).forEach(visit);
  return tokens;
}

/** A Word file's text, from pandoc's tree, as a flat list. */
export function paragraphsOf(blocks: unknown, boxed = false, indent = 0): Paragraph[] {
  const marked = (marker: string, { tokens: [first, ...rest], ...paragraph }: Paragraph): Paragraph => {
    const token = { key: `<${marker}>`, text: marker, markup: marker, spaced: false };
    return { ...paragraph, tokens: first ? [token, { ...first, spaced: true }, ...rest] : [] };
  };
  const paragraphs = nodesIn(blocks).flatMap((block): Paragraph[] => {
    const { t, c } = block;
    if (["Para", "Plain", "CodeBlock", "Header"].includes(t)) {
      const paragraph = { boxed, indent, tokens: tokensOf(block) };
      const holdsPicture = allNodes(c).some((node) => node.t === "Image");
      if (t === "Header") return [marked("=".repeat((c as [number])[0]), paragraph)];
      return [{ ...paragraph, boxed: boxed || holdsPicture }];
    }
    if (t === "Table" || t === "Figure") {
      const [, caption, ...content] = c as unknown[];
      const [captions, inside] = [asides(caption), paragraphsOf(content, true)];
      return t === "Table" ? [...captions, ...inside] : [...inside, ...captions];
    }
    if (t !== "BulletList" && t !== "OrderedList") return paragraphsOf(c, boxed, indent);
    const items = (t === "BulletList" ? c : (c as unknown[])[1]) as PandocNode[][];
    return items.flatMap((item) =>
      paragraphsOf(item, boxed, indent + 1).map((each, at) =>
        at === 0 ? { ...marked(t === "BulletList" ? "-" : "+", each), indent } : each,
      ),
    );
  });
  return paragraphs.filter(({ tokens }) => tokens.length > 0);
}

export const asides = (blocks: unknown) => paragraphsOf(blocks, true).map((each) => ({ ...each, aside: true }));

const joined = (tokens: WordToken[], form: (token: WordToken, at: number) => string | undefined) =>
  tokens.map((token, at) => (at > 0 && token.spaced ? " " : "") + form(token, at)).join("");

export const textOf = (tokens: WordToken[]) => joined(tokens, ({ text }) => text);

/** Typst for some of a paragraph's tokens, or undefined if one of them has no such form. */
export function markupOf(all: WordToken[], from = 0, to = all.length): string | undefined {
  const tokens = all.slice(from, to);
  // Typst reads * and _ inside a Latin word as themselves.
  const splitsWord = ({ key, spaced }: WordToken, at: number) => {
    const [previous, next] = [all[from + at - 1], all[from + at + 1]];
    return (
      /^<(strong|emph)>$/.test(key) &&
      !spaced &&
      !next?.spaced &&
      /^\w+ \w+$/.test(`${previous?.key ?? ""} ${next?.key ?? ""}`)
    );
  };
  // A list item and the brackets of a call each start afresh, as a paragraph does.
  const isFirst = (at: number) => at === 0 || /^<([-+]|note|#.*\[)>$/.test(all[at - 1]?.key ?? "");
  if (tokens.some((token, at) => token.markup === undefined || splitsWord(token, at))) return undefined;
  return joined(tokens, ({ key, markup = "" }, offset) => {
    const [previous, next] = [all[from + offset - 1], all[from + offset + 1]];
    const touching = next && !next.spaced ? next.key : "";
    // A semicolon ends a call that a bracket or a dot and a word would carry on.
    if (markup === "];")
      return /^[(;]$/.test(touching) || (touching === "." && all[from + offset + 2]?.spaced === false) ? markup : "]";
    const opensBlock = /^[-+=/]$/.test(key)
      ? isFirst(from + offset)
      : key === "." && isFirst(from + offset - 1) && /^\d+$/.test(previous?.key ?? "");
    const doubles = /^[-/]$/.test(key) && (touching === key || previous?.key === key);
    return opensBlock || doubles ? `\\${markup}` : markup;
  });
}
