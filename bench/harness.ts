import type { Machine } from "../test/support/machine.ts";

/** One figure, beside what it is compared with in the same run. */
export interface Row {
  name: string;
  value: number;
  unit: string;
  baseline?: { name: string; value: number };
  /** On `value / baseline.value` when `ratio` is set, and otherwise on the value. */
  target?: { atMost?: number; atLeast?: number; ratio?: boolean };
}

export interface Bench {
  /** The folder of outside data (`catalogs/`, `retrieval/`). Fails with the way out if none was given. */
  data(): string;
  /** A temporary machine, removed when the suite ends. */
  machine(name?: string): Machine;
  /** A bare `node -e 0` in the same clean environment, measured now. */
  bareNode(): Promise<{ name: string; value: number }>;
  report(row: Row): void;
}

/** Each file in `suites/` exports one as `suite`. */
export type Suite = (bench: Bench) => Promise<void>;

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? Number.NaN;
}

/** Milliseconds for each of `runs` runs, after one that warms up. */
export async function sample(runs: number, work: (run: number) => unknown): Promise<number[]> {
  const times: number[] = [];
  for (let run = 0; run <= runs; run++) {
    const start = performance.now();
    await work(run);
    times.push(performance.now() - start);
  }
  return times.slice(1);
}

export async function median(runs: number, work: (run: number) => unknown): Promise<number> {
  return percentile(await sample(runs, work), 0.5);
}
