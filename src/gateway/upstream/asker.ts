import { setTimeout as delay } from "node:timers/promises";
import type { Downstream, Exchange } from "../downstream.ts";

/** Well under the minute that an SDK server waits for an answer. */
const WAIT_MS = 15_000;
const LOOK_MS = 20;

export interface Visit {
  downstream: Downstream;
  exchange?: Exchange;
  /** The server gave its result. A call that was cancelled or timed out may still be running there. */
  answered?: boolean;
}

/**
 * The call that a server's question belongs to, which the protocol does not say. A call cannot finish before its
 * question is answered, so the question is held until the calls that remain are all one client's.
 */
export async function askerAmong(visits: Visit[], signal?: AbortSignal, waitMs = WAIT_MS) {
  let calls = visits.filter(({ exchange }) => exchange);
  const deadline = performance.now() + waitMs;
  while (new Set(calls.map(({ downstream }) => downstream)).size > 1) {
    if (performance.now() > deadline) {
      throw new Error("Several clients have calls in flight, and Roost cannot tell which one to ask. Call again.");
    }
    await delay(LOOK_MS, undefined, { signal });
    calls = calls.filter(({ answered }) => !answered);
  }
  return calls.at(-1)?.exchange;
}
