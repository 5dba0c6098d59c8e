import { setTimeout as delay } from "node:timers/promises";
import type { Downstream, Exchange } from "../downstream.ts";

/** Well under the minute that an SDK server waits for an answer. */
const WAIT_MS = 15_000;
const LOOK_MS = 20;

export interface Visit {
  downstream: Downstream;
  exchange?: Exchange;
  /** How many of its questions are before the client now. */
  questions: number;
  /** The server gave its result. A call that was cancelled or timed out may still be running there. */
  answered?: boolean;
}

const clientsOf = (calls: Visit[]) => new Set(calls.map(({ downstream }) => downstream)).size;

/**
 * The call that a server's question belongs to, which the protocol does not say. A call cannot finish before its
 * question is answered, so the question is held until the calls that remain are all one client's.
 */
export async function askerAmong(visits: Visit[], signal?: AbortSignal, waitMs = WAIT_MS) {
  let calls = visits.filter(({ exchange }) => exchange);
  // A call that waits for a person may do so for an hour, and is taken to ask nothing more meanwhile.
  const busy = calls.filter(({ questions }) => questions === 0);
  if (busy.length > 0 && clientsOf(calls) > 1) calls = busy;
  const deadline = performance.now() + waitMs;
  while (clientsOf(calls) > 1) {
    if (performance.now() > deadline) {
      throw new Error("Several clients have calls in flight, and Roost cannot tell which one to ask. Call again.");
    }
    await delay(LOOK_MS, undefined, { signal });
    calls = calls.filter(({ answered }) => !answered);
  }
  return calls.at(-1);
}
