import { type ConfigFile, readConfig } from "../../core/config-file.ts";
import type { Session } from "../../core/session.ts";
import { sortEdits } from "../../nest/incoming.ts";
import { accepting, changedNames, type Ledger, updateLedger } from "../../nest/trust-ledger.ts";
import { parseEntry } from "./entry.ts";
import type { Layer } from "./layers.ts";
import { loosens } from "./loosening.ts";

type Entries = Record<string, unknown>;

export interface Verdict {
  /** The file as it stands, if there is one. */
  config?: ConfigFile;
  listing?: unknown;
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

export function needsTrust({ tier }: Layer): boolean {
  return tier !== "machine" && tier !== "file";
}

/** Takes in the changes that need no trust, and names the rest. */
function settle(ledger: Ledger, entries: Entries, file: string): { settled: Ledger; waiting: string[] } {
  const changed = changedNames(ledger.trusted, entries);
  const free = changed.filter((name) => ledger.always || isHarmless(name, ledger.trusted[name], entries[name], file));
  return { settled: accepting(ledger, entries, free), waiting: changed.filter((name) => !free.includes(name)) };
}

/** Reads a layer's file, and splits its entries into what applies and what waits for `roost trust`. */
export function judge(session: Session, layer: Layer): Verdict {
  const { file, tier } = layer;
  if (!needsTrust(layer)) {
    const config = readConfig(file);
    return { config, entries: config?.entries ?? {}, waiting: [], listing: config?.listing };
  }
  let verdict: Verdict | undefined;
  try {
    updateLedger(session, file, (stored) => {
      verdict = undefined;
      // Read after the ledger, so that an older file never undoes what has just been accepted.
      const config = readConfig(file);
      const entries = config?.entries ?? {};
      if (!stored && !(config && tier === "nest")) {
        verdict = { config, entries: {}, waiting: Object.keys(entries) };
        return undefined;
      }
      const ledger = tier === "nest" ? sortEdits(session, entries, stored) : (stored as Ledger);
      const { settled, waiting } = settle(ledger, entries, file);
      verdict = { config, entries: settled.trusted, waiting, listing: tier === "plugin" ? undefined : config?.listing };
      // A checkout or a stash may take a project's file away for a while, and what comes back is trusted still.
      return tier === "nest" || Object.keys(entries).length > 0 ? settled : undefined;
    });
  } catch (error) {
    // On a read-only disk the same verdict is reached again at the next load.
    if (!verdict) throw error;
  }
  return verdict as Verdict;
}

/** Records the person's yes to these entries, as they were shown. */
export function accept(session: Session, file: string, entries: Entries, names: string[], always?: boolean): void {
  updateLedger(session, file, (ledger) => ({ ...accepting(ledger, entries, names), ...(always && { always }) }));
}
