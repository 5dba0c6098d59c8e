import { existsSync, type FSWatcher, watch } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { quietly } from "../../core/errors.ts";
import { realPath } from "../../core/files.ts";
import type { Session } from "../../core/session.ts";
import { ledgerFolder } from "../../nest/trust-ledger.ts";
import { configRoots, loadServers } from "./load.ts";
import type { ServerSet } from "./server.ts";

/** Long enough for an editor's truncate-then-write to finish. */
const SETTLE_MS = 25;
/** Network and container file systems send no events, and the system may be out of watchers. */
const POLL_MS = 2000;

function nearestExisting(folder: string): string {
  return existsSync(folder) || folder === dirname(folder) ? folder : nearestExisting(dirname(folder));
}

/** Folders are watched, not files, since editors save by rename and a file may not exist yet. */
function foldersToWatch(session: Session): Set<string> {
  const files = configRoots(session).flatMap((path) => [path, realPath(path)]);
  const folders = [...files.map(dirname), ledgerFolder(session), join(session.nest, "plugins")];
  return new Set(folders.map(nearestExisting));
}

/** Calls `onChange` whenever the merged servers differ from before. Returns the way to stop. */
export function watchServers(session: Session, onChange: (servers: ServerSet) => void): () => void {
  const watchers = new Map<string, FSWatcher>();
  let last = loadServers(session);
  let settling: NodeJS.Timeout | undefined;

  const soon = () => {
    settling ??= setTimeout(check, SETTLE_MS).unref();
  };
  function follow(wanted: Set<string>): void {
    for (const [folder, watcher] of watchers) {
      if (wanted.has(folder)) continue;
      watcher.close();
      watchers.delete(folder);
    }
    for (const folder of wanted) {
      if (!watchers.has(folder)) watchers.set(folder, watch(folder, { persistent: false }, soon).on("error", soon));
    }
  }
  // The poll covers what cannot be watched.
  const refollow = () => quietly(() => follow(foldersToWatch(session)));
  function check(): void {
    settling = undefined;
    refollow();
    const next = loadServers(session);
    if (next === last || isDeepStrictEqual(next, last)) return;
    last = next;
    onChange(next);
  }

  refollow();
  const poll = setInterval(soon, POLL_MS).unref();
  return () => {
    clearInterval(poll);
    clearTimeout(settling);
    follow(new Set());
  };
}
