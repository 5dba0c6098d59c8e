import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { quietly } from "../core/errors.ts";
import type { Session } from "../core/session.ts";

export function cacheFile(session: Session, ...path: string[]): string {
  return join(session.home, "cache", "memory", ...path);
}

/** Any text as a file name. Names that come out alike only share a cache, whose content says whose it is. */
export function safeName(text: string): string {
  return `_${text.replace(/[^\p{L}\p{N}-]+/gu, "_").slice(-60)}`;
}

/** Saves what can be worked out again, so it does not wait for the disk. */
export function writeCache(file: string, state: unknown): void {
  const draft = `${file}.${process.pid}`;
  quietly(() => {
    mkdirSync(dirname(file), { recursive: true });
    try {
      writeFileSync(draft, JSON.stringify(state), { mode: 0o600 });
      renameSync(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
  });
}
