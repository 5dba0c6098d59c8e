import MarkdownIt from "markdown-it";
import type { Diagnostic } from "../../core/errors.ts";
import { oneLine } from "../../core/text.ts";

const HEADINGS = {
  scope: /^(scope|范围)$/,
  decisions: /^(decisions?|决定|决策)$/,
  questions: /^(open[ -]questions?|(待定|未决|待解决|开放)的?问题)$/,
  acceptance: /^(acceptance( criteria| commands| checks| tests)?|验收(标准|命令)?)$/,
};
export type SectionName = keyof typeof HEADINGS;

/** A list item, paragraph or other block. Lines count from 0, and `end` is one past its last. */
export interface Entry {
  text: string;
  /** What it holds in backticks. */
  spans: string[];
  kind: "item" | "paragraph" | "block";
  /** The item or smaller heading that it stands under. */
  parent?: Entry;
  start: number;
  end: number;
}

export interface Section {
  /** The line after its heading. */
  start: number;
  entries: Entry[];
}

export type Sections = Partial<Record<SectionName, Section>>;

export interface Scope {
  include: string[];
  exclude: string[];
}

export interface Plan {
  scope: Scope;
  decisions: string[];
  questions: string[];
  commands: string[];
  /** Each of these keeps the plan from being approved. */
  faults: Diagnostic[];
}

const MAX_COMMANDS = 100;
const NOTHING_OPEN =
  /^(\[x\].*|~~.*~~|[\s_*(（]*(none|n\/a|nothing|no open questions|无|暂无|没有)?[\s_*)）.。—-]*)$/is;
const LEFT_OUT =
  /^[\s_*]*(out\b|not\b|no\b|never\b|do not\b|don't\b|exclu|except\b|non-goal|不|勿|禁止|排除|范围之?外)/i;

function sectionNamed(heading: string): SectionName | undefined {
  const words = oneLine(heading.toLowerCase().replace(/^[^\p{L}]+|[(（].*|[^\p{L}]+$/gu, ""));
  return (Object.keys(HEADINGS) as SectionName[]).find((name) => HEADINGS[name].test(words));
}

export function sectionsOf(text: string): Sections {
  const sections: Sections = {};
  const tokens = new MarkdownIt({ html: true }).parse(text, {});
  let open: { section: Section; tag: string; subheading?: Entry } | undefined;
  const items: Entry[] = [];
  for (const [at, token] of tokens.entries()) {
    const [start = 0, end = 0] = token.map ?? [];
    const entry = (kind: Entry["kind"], text = ""): Entry => {
      return { kind, text, spans: [], parent: items.at(-1) ?? open?.subheading, start, end };
    };
    if (token.type === "heading_open" && token.level === 0) {
      const title = tokens[at + 1]?.content ?? "";
      const name = sectionNamed(title);
      if (name && token.tag !== "h1" && (!open || token.tag <= open.tag)) {
        sections[name] ??= { start: end, entries: [] };
        open = { section: sections[name], tag: token.tag };
      } else if (open && token.tag > open.tag) {
        open.subheading = { ...entry("paragraph", title), parent: undefined };
        if (/[?？]$/.test(title)) open.section.entries.push(open.subheading);
      } else open = undefined;
    } else if (token.type === "list_item_open") {
      const item = entry("item");
      items.push(item);
      open?.section.entries.push(item);
    } else if (token.type === "list_item_close") items.pop();
    else if (token.type === "inline" && tokens[at - 1]?.type !== "heading_open") {
      const owner = items.at(-1) ?? entry("paragraph");
      owner.text = `${owner.text} ${token.content.replace(/<!--.*?-->/gs, "")}`.trim();
      for (const child of token.children ?? []) if (child.type === "code_inline") owner.spans.push(child.content);
      if (items.length === 0) open?.section.entries.push(owner);
    } else if (/^(fence|code_block|html_block)$/.test(token.type)) {
      // An unclosed comment swallows what follows it, so only whole comments are passed over.
      const shown = token.content.replace(/<!--.*?-->/gs, "").trim();
      if (shown) open?.section.entries.push(entry("block", shown));
    }
  }
  return sections;
}

function someAbove(entry: Entry | undefined, pattern: RegExp): boolean {
  return entry !== undefined && (pattern.test(entry.text) || someAbove(entry.parent, pattern));
}

function scopeOf(entries: Entry[]): Scope {
  const scope: Scope = { include: [], exclude: [] };
  let leadIn: Entry | undefined;
  for (const entry of entries) {
    if (entry.kind === "paragraph") leadIn = /[:：][\s_*]*$/.test(entry.text) ? entry : undefined;
    const bare =
      entry.kind === "item" ? /^!?[\w.*-]*[/*.][\w*/][^\s,:，：]*|^!?[\w.-]+\//.exec(entry.text)?.[0] : undefined;
    const paths = entry.spans.length > 0 ? entry.spans : bare ? [bare] : [];
    for (const path of paths.filter((span) => !/\(.*\)$/.test(span))) {
      const out = path.startsWith("!") || (!bare && someAbove(entry, LEFT_OUT)) || someAbove(entry.parent, LEFT_OUT);
      const tidy = path.replaceAll("\\", "/").replace(/^!?(\.?\/)?|\/$/g, "") || ".";
      scope[out || someAbove(leadIn, LEFT_OUT) ? "exclude" : "include"].push(tidy);
    }
  }
  return scope;
}

/** Why an entry under Acceptance cannot be run as it stands. */
function flawOf(entry: Entry, leads: boolean): [message: string, cure: string] | undefined {
  const { kind, spans } = entry;
  if (kind === "block") return ["a block under Acceptance is never run.", "Give each command a list item of its own."];
  if (kind === "paragraph") {
    const alone = spans.length > 0 && /^\S?\s*`/.test(entry.text);
    return alone ? ["a command outside a list is never run.", 'Start its line with "- ".'] : undefined;
  }
  if (spans.length === 0) {
    return leads ? undefined : ["this acceptance item has no command.", "Add one in backticks, or move the item."];
  }
  if (spans.length > 1) {
    return ["this acceptance item has several parts in backticks.", "Keep one command in backticks in each item."];
  }
  const hidden = /[^\P{Cc}\t]|\p{Cf}/u.test(spans.join("")) || !spans.join("").trim();
  return hidden ? ["this command is blank or has invisible characters.", "Type it again."] : undefined;
}

export function isOpen({ text, parent }: Entry): boolean {
  const detail = parent?.kind === "item" && parent.text !== "";
  return !detail && !NOTHING_OPEN.test(text);
}

export function parsePlan(text: string, file: string): Plan {
  const { scope, decisions, questions, acceptance } = sectionsOf(text);
  const faults: Diagnostic[] = [];
  const open = questions?.entries.filter(isOpen) ?? [];
  for (const { text, start } of open) {
    const cure = "Ask the person, and move the answer to Decisions.";
    faults.push({ file, line: start + 1, message: `open question: ${oneLine(text, 200)}`, cure });
  }
  if (!questions) {
    faults.push({ file, message: 'has no "## Open questions" section.', cure: "Add it, empty if nothing is open." });
  }
  const commands: string[] = [];
  const parents = new Set(acceptance?.entries.map(({ parent }) => parent));
  for (const entry of acceptance?.entries ?? []) {
    const [message, cure] = flawOf(entry, parents.has(entry)) ?? [];
    if (message) faults.push({ file, line: entry.start + 1, message, cure });
    else if (entry.kind === "item") commands.push(...entry.spans.map((span) => span.trim()));
  }
  if (commands.length === 0) {
    const cure = 'Under "## Acceptance", list commands in backticks that exit 0 when the work is done.';
    faults.push({ file, line: acceptance?.start, message: "has no acceptance commands.", cure });
  }
  if (commands.length > MAX_COMMANDS) {
    const message = `has ${commands.length} acceptance commands, over the limit of ${MAX_COMMANDS}.`;
    faults.push({ file, line: acceptance?.start, message, cure: "Gather them in a script, or split the plan." });
  }
  return {
    scope: scopeOf(scope?.entries ?? []),
    decisions: decisions?.entries.map((entry) => oneLine(entry.text)) ?? [],
    questions: open.map((entry) => oneLine(entry.text)),
    commands,
    faults,
  };
}
