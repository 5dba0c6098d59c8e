import { dirname, join } from "node:path";
import { FileError } from "../../../../../../../src/core/errors.ts";
import { readInput } from "../../../../../../lib/input.ts";
import { keyOf, type Token, WORD } from "./tokens.ts";

export interface SourceFile {
  path: string;
  text: string;
}

export interface SourceToken extends Token {
  file: SourceFile;
  start: number;
  end: number;
  /** Whether it is inside brackets, as a cell, caption or footnote is. */
  nested: boolean;
}

/** The key of code, maths, labels and comments. Nothing in a Word file matches it, so no edit can touch them. */
export const OPAQUE = "<opaque>";

const MAX_DEPTH = 100;
const COMMENT = /\/\/.*|\/\*[\s\S]*?\*\//y;
const STRING = /"(?:\\.|[^"\\])*"/y;
const RAW = /(`{3,})[\s\S]*?\1|`[^`]*`/y;
const MATH = /\$(?:\\.|[^$\\])*\$/sy;
const OTHER_OPAQUE =
  /https?:\/\/[^\s\]]*[^\s\].,;:!?)]|<[\p{L}\p{N}_:.-]+>|@[\p{L}\p{N}_:.-]*[\p{L}\p{N}_-]|\\u\{\w+\}/uy;
const SIGNS: Record<string, string> = { "---": "—", "--": "–", "...": "…", "*": "<strong>", _: "<emph>" };

/** Splits Typst markup into tokens. It follows code only far enough to find the markup inside it. */
class Scanner {
  readonly tokens: SourceToken[] = [];
  readonly #file: SourceFile;
  readonly #include: (path: string) => SourceToken[];
  #at = 0;
  #depth = 0;
  #done = 0;
  #muted = false;

  constructor(file: SourceFile, include: (path: string) => SourceToken[]) {
    this.#file = file;
    this.#include = include;
    while (this.#at < file.text.length) {
      this.#markup();
      if (this.#take(/]/y)) this.#emit("]");
    }
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#file.text)?.[0];
    this.#at += found?.length ?? 0;
    return found;
  }

  /** Makes a token of all that was taken since the last one. */
  #emit(key: string): void {
    if (this.#muted) return;
    const taken = this.#file.text.slice(this.#done, this.#at);
    const start = this.#at - taken.replace(/^[\s~]+/, "").length;
    const place = { file: this.#file, start, end: this.#at, nested: this.#depth > 0 };
    if (start < this.#at) this.tokens.push({ key, spaced: start > this.#done, ...place });
    this.#done = this.#at;
  }

  #markup(): void {
    let brackets = 0;
    for (this.#take(/[\s~]*/y); this.#at < this.#file.text.length; this.#take(/[\s~]*/y)) {
      const next = this.#file.text[this.#at];
      if (next === "]" && brackets-- === 0) return;
      if (next === "[") brackets++;
      if (next === "#") this.#expression();
      else this.#emit(this.#markupKey());
    }
  }

  #markupKey(): string {
    if (this.#take(OTHER_OPAQUE) || this.#take(COMMENT) || this.#take(MATH) || this.#take(RAW)) return OPAQUE;
    const marker = this.#take(/(?<=^[ \t]*)(?:=+|[-+]|\d+\.)(?= )/my);
    if (marker) return `<${/\d/.test(marker) ? "+" : marker}>`;
    const escaped = this.#take(/\\\S?/uy);
    if (escaped) return keyOf(escaped.slice(1)) || "<break>";
    const sign = this.#take(/---?|\.\.\.|(?<![a-zA-Z\d])[*_]|[*_](?![a-zA-Z\d])/y);
    return sign ? (SIGNS[sign] ?? sign) : keyOf(this.#take(WORD) ?? "");
  }

  #expression(): void {
    const include = this.#take(/#include\s*"[^"]+"/y);
    if (include) {
      this.#emit(OPAQUE);
      if (!this.#muted) for (const token of this.#include(include.split('"')[1] ?? "")) this.tokens.push(token);
    } else if (this.#take(/#(?:let|set|show|import|if|for|while|context)\b/y)) {
      // Definitions and rules, and so the whole preamble, are one token, whatever markup they hold.
      const muted = this.#muted;
      this.#muted = true;
      this.#code(/(?=[\n;\]])/y);
      this.#muted = muted;
      this.#emit(OPAQUE);
    } else if (this.#take(/#footnote\[/y)) this.#content("<note>", "</note>");
    else {
      this.#take(/#(?:[\p{L}\p{N}_-]+(?:\.\p{L}[\p{L}\p{N}_-]*)*)?/uy);
      this.#take(STRING);
      while (this.#bracketed());
      this.#emit(OPAQUE);
    }
  }

  #deeper(work: () => void): void {
    if (++this.#depth > MAX_DEPTH) {
      const message = `nests brackets over ${MAX_DEPTH} deep.`;
      throw new FileError("too-deep", { file: this.#file.path, message, cure: "Look for one that is not closed." });
    }
    work();
    this.#depth--;
  }

  #content(open: string, close: string): void {
    this.#emit(open);
    this.#deeper(() => this.#markup());
    this.#take(/]/y);
    this.#emit(close);
  }

  #bracketed(): boolean {
    const opening = this.#take(/[[({]/y);
    if (opening === "[") this.#content(OPAQUE, OPAQUE);
    else if (opening) this.#deeper(() => this.#code(/[)}]/y));
    return opening !== undefined;
  }

  #code(end: RegExp): void {
    while (this.#at < this.#file.text.length && this.#take(end) === undefined) {
      if (![STRING, COMMENT, RAW, MATH].some((pattern) => this.#take(pattern)) && !this.#bracketed()) this.#at++;
    }
  }
}

export function scanSource(file: SourceFile, include: (path: string) => SourceToken[] = () => []): SourceToken[] {
  return new Scanner(file, include).tokens;
}

/** The tokens of a Typst file, with those of the files that it includes in their place. */
export function readSource(main: string): SourceToken[] {
  const seen = new Set<string>();
  const read = (path: string): SourceToken[] => {
    if (seen.has(path)) return [];
    seen.add(path);
    const locate = (target: string) => join(dirname(target.startsWith("/") ? main : path), target);
    return scanSource({ path, text: readInput(path) }, (target) => read(locate(target)));
  };
  return read(main);
}
