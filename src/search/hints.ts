import { appendFileSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../core/files.ts";
import type { Session } from "../core/session.ts";
import { oneLine } from "../core/text.ts";
import { writeAtomic } from "../core/write.ts";
import { takeSearchesFor } from "./trail.ts";

const MAX_PER_ITEM = 8;
const MAX_HINTS = 2000;
const MAX_QUERY = 300;
/** The log is rewritten with only its live hints when it passes this size. */
const MAX_LOG_BYTES = 2_000_000;
export const HALF_LIFE_MS = 60 * 86_400_000;

/** A request that led to an item. */
export interface Hint {
  ref: string;
  query: string;
  /** When the search was made, in milliseconds. */
  at: number;
}

/** A log with one hint on each line, so that many processes can add to it with no lock. */
export const hintsFile = (session: Session) => join(session.home, "hints.jsonl");

function parseLine(line: string): Hint[] {
  try {
    const { ref, query, at } = JSON.parse(line);
    return typeof ref === "string" && typeof query === "string" && typeof at === "number" ? [{ ref, query, at }] : [];
  } catch {
    return [];
  }
}

/** The hints in force, newest first. Only the last pick for a request counts, so the right one undoes a wrong one. */
export function readHints(session: Session): Hint[] {
  const lines = ifPresent(() => readFileSync(hintsFile(session), "utf8"))?.split("\n") ?? [];
  const requests = new Set<string>();
  const counts = new Map<string, number>();
  const hints: Hint[] = [];
  for (const line of lines.reverse()) {
    const [hint] = line ? parseLine(line) : [];
    if (!hint || requests.has(hint.query.toLowerCase())) continue;
    requests.add(hint.query.toLowerCase());
    const count = (counts.get(hint.ref) ?? 0) + 1;
    counts.set(hint.ref, count);
    if (count > MAX_PER_ITEM || Date.now() - hint.at > 6 * HALF_LIFE_MS) continue;
    if (hints.push(hint) === MAX_HINTS) break;
  }
  return hints;
}

const linesOf = (hints: Hint[]) => hints.map((hint) => `\n${JSON.stringify(hint)}`).join("");

/** Rewrites the log less the hints that `unwanted` picks, and returns those. */
export function removeHints(session: Session, unwanted: (hint: Hint) => boolean): Hint[] {
  const hints = readHints(session);
  if (hints.length === 0) return [];
  writeAtomic(hintsFile(session), linesOf(hints.filter((hint) => !unwanted(hint)).reverse()), { mode: 0o600 });
  return hints.filter(unwanted);
}

/** Tells search that an item was called or read with success. Learning is never worth a failure, so this has none. */
export function recordUse(session: Session, ref: string): void {
  try {
    const hints = takeSearchesFor(session, ref).map(({ query, at }) => ({ ref, query: oneLine(query, MAX_QUERY), at }));
    if (hints.length === 0) return;
    const file = hintsFile(session);
    mkdirSync(session.home, { recursive: true });
    appendFileSync(file, linesOf(hints), { mode: 0o600 });
    if (statSync(file).size > MAX_LOG_BYTES) removeHints(session, () => false);
  } catch {
    // Such as a read-only home.
  }
}
