import { isDeepStrictEqual } from "node:util";
import type { Session } from "../../core/session.ts";
import { sortEdits } from "../../nest/incoming.ts";
import { accepting, changedNames, type Ledger, readLedger, writeLedger } from "../../nest/trust-ledger.ts";
import { parseEntry } from "./entry.ts";
import type { Layer } from "./layers.ts";
import { loosens } from "./loosening.ts";

type Entries = Record<string, unknown>;

export interface Verdict {
  /** What applies now: for an entry that waits, its last trusted version. */
  entries: Entries;
  waiting: string[];
}

function isHarmless(name: string, before: unknown, after: unknown, file: string): boolean {
  const parse = (raw: unknown) => (raw === undefined ? undefined : parseEntry(name, raw, file));
  try {
    return !loosens(parse(before), parse(after));
  } catch {
    return false;
  }
}

function save(session: Session, file: string, ledger: Ledger): void {
  if (isDeepStrictEqual(ledger, readLedger(session, file) ?? { trusted: {}, incoming: [] })) return;
  try {
    writeLedger(session, file, ledger);
  } catch {
    // On a read-only disk the same verdict is reached again at the next load.
  }
}

export function needsTrust({ tier }: Layer): boolean {
  return tier !== "machine" && tier !== "file";
}

/** Splits a file's entries into what applies and what waits for `roost trust`. */
export function judge(session: Session, layer: Layer, entries: Entries): Verdict {
  if (!needsTrust(layer)) return { entries, waiting: [] };
  const ledger = layer.tier === "nest" ? sortEdits(session, entries) : readLedger(session, layer.file);
  if (!ledger) return { entries: {}, waiting: Object.keys(entries) };

  const changed = changedNames(ledger.trusted, entries);
  const waiting = changed.filter(
    (name) => !ledger.always && !isHarmless(name, ledger.trusted[name], entries[name], layer.file),
  );
  const settled = accepting(
    ledger,
    entries,
    changed.filter((name) => !waiting.includes(name)),
  );
  save(session, layer.file, settled);
  return { entries: settled.trusted, waiting };
}

/** Records the person's yes to these entries, as they were shown. */
export function accept(session: Session, file: string, entries: Entries, names: string[], always?: boolean): void {
  const ledger = accepting(readLedger(session, file), entries, names);
  writeLedger(session, file, always ? { ...ledger, always } : ledger);
}
