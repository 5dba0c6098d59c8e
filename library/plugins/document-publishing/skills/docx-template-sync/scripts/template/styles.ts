import type { Element } from "@xmldom/xmldom";
import { attribute, child, children, type OfficeFile } from "../../../../../../lib/office-file.ts";

/** Formatting, flattened to keys such as "spacing.after". */
export type Properties = Record<string, string | undefined>;

export const setting = (element: Element | undefined, ...path: string[]) => attribute(child(element, ...path), "val");

/** Styles are found by name, since ids vary with Word's language: Heading 1 is "1" in Chinese. */
export const nameOf = (style: Element | undefined) => setting(style, "name")?.toLowerCase();

/** A Word file's formatting, as it cascades from the defaults through styles to a paragraph and a run. */
export class Styles {
  readonly all: Element[];
  readonly #word: OfficeFile;
  readonly #defaults: Properties;

  constructor(word: OfficeFile) {
    this.#word = word;
    const root = word.partOfMain("styles");
    this.all = children(root, "style");
    this.#defaults = Object.assign({}, ...children(child(root, "docDefaults")).map((each) => this.own(each)));
  }

  named(name: string): Element | undefined {
    return this.all.find((style) => nameOf(style) === name);
  }

  withId(id: string | undefined): Element | undefined {
    return this.all.find((style) => attribute(style, "styleId") === id);
  }

  ofParagraph(paragraph: Element): Element | undefined {
    return this.withId(setting(paragraph, "pPr", "pStyle")) ?? this.named("normal");
  }

  resolved(style: Element | undefined): Properties {
    const chain = new Set<Element>();
    for (let at = style; at && !chain.has(at); at = this.withId(setting(at, "basedOn"))) chain.add(at);
    return Object.assign({}, this.#defaults, ...[...chain].reverse().map((each) => this.own(each)));
  }

  /** What a style, paragraph or run sets by itself. */
  own(holder: Element): Properties {
    const properties: Properties = {};
    const paragraph = child(holder, "pPr");
    for (const element of [paragraph, child(paragraph, "numPr"), child(holder, "rPr")].flatMap((at) => children(at))) {
      const name = element.localName;
      if (name === "b" || name === "i") properties[`${name}.val`] = "1";
      for (const { localName, value } of element.attributes) properties[`${name}.${localName}`] = value;
    }
    for (const script of ["ascii", "eastAsia"]) {
      const font = this.#themeFont(properties[`rFonts.${script}Theme`]);
      if (font) properties[`rFonts.${script}`] = font;
    }
    return properties;
  }

  #themeFont(slot: string | undefined): string | undefined {
    if (!slot) return undefined;
    const scheme = child(this.#word.partOfMain("theme"), "themeElements", "fontScheme");
    const fonts = child(scheme, slot.startsWith("major") ? "majorFont" : "minorFont");
    if (!slot.endsWith("EastAsia")) return attribute(child(fonts, "latin"), "typeface");
    const language = attribute(child(this.#word.partOfMain("settings"), "themeFontLang"), "eastAsia") ?? "";
    const script = { "zh-TW": "Hant", "zh-HK": "Hant", "ja-JP": "Jpan", "ko-KR": "Hang" }[language] ?? "Hans";
    const byScript = children(fonts, "font").find((font) => attribute(font, "script") === script);
    return attribute(child(fonts, "ea"), "typeface") || attribute(byScript, "typeface");
  }
}
