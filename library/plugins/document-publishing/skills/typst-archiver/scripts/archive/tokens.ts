/** A word, Han character, sign or piece of markup. The Word file and the source are compared as runs of these. */
export interface Token {
  /** Equal for tokens that read the same. Markup's keys are in angle brackets. */
  key: string;
  /** Whether white space comes before it. */
  spaced: boolean;
}

/** A word in a script that has spaces, or else one character. */
export const WORD = /(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}])+|\S/uy;

/** Typst and Word each curl quotation marks on their own. */
export const keyOf = (text: string) => text.replace(/[“”]/, '"').replace(/[‘’]/, "'");

export const isMarkup = ({ key }: Token) => key.length > 1 && key.startsWith("<");
