import { oneLine } from "../core/text.ts";

/** Hosts wrap injected context in tags, and a note must not be able to close one or to open the host's own. */
function defused(text: string): string {
  return text
    .replace(/[\u200b\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu, "")
    .replace(/<(?=\s*(?:[/|]|!--|system|developer|assistant|user_|instructions))/gi, "<\\");
}

/** Another's words on one line, so that they cannot start a heading or an item of their own. */
export function inline(text: string, limit?: number): string {
  return oneLine(defused(text), limit);
}

/** Another's words in full, with every line marked as quoted. */
export function quoted(text: string): string {
  return defused(text)
    .split(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/)
    .map((line) => `> ${line}`.trimEnd())
    .join("\n");
}
