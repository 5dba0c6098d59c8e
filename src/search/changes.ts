import { type FSWatcher, statfsSync, statSync, watch } from "node:fs";
import { join } from "node:path";
import { ifPresent, listFolder, stampOf } from "../core/files.ts";

const MAX_WATCHES = 8000;
/** File systems that another computer can write to unannounced: NFS, SMB, CIFS, 9P, FUSE, Ceph, AFS and VirtualBox's. */
const SHARED = [0x6969, 0x517b, 0xfe534d42, 0xff534d42, 0x01021997, 0x65735546, 0x00c36400, 0x5346414f, 0x786f4256];
const SKIPPED = new Set([".git", "node_modules"]);

/**
 * Tells whether anything below some roots has changed, without a stat of every file. It is for Linux alone, where the
 * kernel queues an event before the write returns; elsewhere events come late, and a search could miss an edit.
 * chokidar would hold a watch on each file, and reports only after a delay.
 */
export class Changes {
  readonly #watchers = new Map<string, FSWatcher>();
  #roots = "";
  #touched = true;
  #broken = false;

  /** Whether there was a change since the last call. The caller must look at the files after this, not before. */
  happened(roots: string[]): boolean {
    if (this.#broken) return true;
    try {
      // The roots themselves may be absent, or be replaced by a rename further up, which no watch below them sees.
      const stamps = roots.map((root) => `${root}:${stampOf(root)}`).join("\n");
      if (!this.#touched && stamps === this.#roots) return false;
      this.#roots = stamps;
      this.#touched = false;
      this.#watch(roots);
    } catch {
      // From now on every search looks at the files.
      this.#broken = true;
      this.close();
    }
    return true;
  }

  #watch(roots: string[]): void {
    const wanted = new Set<string>();
    const devices = new Set<number>();
    const visit = (path: string, isRoot: boolean) => {
      const stats = ifPresent(() => statSync(path, { throwIfNoEntry: false }));
      const key = stats && `${stats.dev}:${stats.ino}:${stats.birthtimeMs}`;
      if (!stats || !key || wanted.has(key) || (isRoot && !stats.isDirectory())) return;
      if (wanted.add(key).size > MAX_WATCHES) throw new RangeError("Too many folders to watch.");
      if (!devices.has(stats.dev) && SHARED.includes(statfsSync(path).type)) throw new Error("A shared disk.");
      devices.add(stats.dev);
      if (!this.#watchers.has(key)) {
        const touch = () => {
          this.#touched = true;
        };
        const watcher = ifPresent(() => watch(path, { persistent: false }, touch).on("error", touch));
        if (watcher) this.#watchers.set(key, watcher);
      }
      if (!stats.isDirectory()) return;
      for (const entry of listFolder(path)) {
        if (!entry.isFile() && !SKIPPED.has(entry.name)) visit(join(path, entry.name), false);
      }
    };
    for (const root of roots) visit(root, true);
    this.#keepOnly(wanted);
  }

  #keepOnly(wanted: Set<string>): void {
    for (const [key, watcher] of this.#watchers) {
      if (wanted.has(key)) continue;
      watcher.close();
      this.#watchers.delete(key);
    }
  }

  close(): void {
    this.#keepOnly(new Set());
  }
}
