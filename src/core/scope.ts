/** Holds what is made once and lasts a while (an open index, running servers), and ends it. */
export class Scope {
  readonly #made = new Map<unknown, unknown>();
  readonly #cleanups: (() => unknown)[] = [];

  /** The value for `key`, made on first use. */
  once<T>(key: unknown, make: () => T): T {
    if (!this.#made.has(key)) this.#made.set(key, make());
    return this.#made.get(key) as T;
  }

  defer(cleanup: () => unknown): void {
    this.#cleanups.push(cleanup);
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#cleanups.splice(0).map(async (cleanup) => cleanup()));
    this.#made.clear();
  }
}
