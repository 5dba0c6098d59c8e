import { setTimeout } from "node:timers/promises";
import { explain } from "../../core/errors.ts";
import type { Session } from "../../core/session.ts";
import type { Searchable } from "../view.ts";
import { type Endpoint, embed } from "./endpoint.ts";
import { Vectors } from "./vectors.ts";

/** The longest that a search waits for the endpoint, and how long it is left alone after a failure. */
const WAIT_MS = 2000;
const REST_MS = 30_000;

interface State {
  closing: AbortController;
  /** The index and the endpoint that `vectors` belongs to. */
  index?: Searchable;
  settings?: string;
  vectors?: Vectors;
  filling?: Promise<void>;
  restUntil: number;
}

function stateOf(session: Session): State {
  return session.shared.once(stateOf, () => {
    const closing = new AbortController();
    session.shared.defer(() => closing.abort());
    return { closing, restUntil: 0 };
  });
}

/** How near in meaning each doc is to the query. Undefined when the endpoint fails or is slow: words then do alone. */
export async function alikeTo(query: string, endpoint: Endpoint, index: Searchable, session: Session) {
  const state = stateOf(session);
  const settings = JSON.stringify(endpoint);
  if (!state.vectors || state.index !== index || state.settings !== settings) {
    Object.assign(state, { index, settings, filling: undefined, restUntil: 0 });
    state.vectors = new Vectors(index, endpoint);
  }
  const { vectors, closing } = state;
  if (performance.now() < state.restUntil || !query.trim()) return undefined;
  const rest = (error: unknown) => {
    state.restUntil = performance.now() + REST_MS;
    if (!closing.signal.aborted) session.say(`Searching by words alone. ${explain(error)}`);
  };
  const deadline = AbortSignal.timeout(WAIT_MS);
  const [vector] = (await embed([`${endpoint.queryPrefix ?? ""}${query}`], endpoint, deadline).catch(rest)) ?? [];
  if (!vector) return undefined;
  // Only the search that sets off the filling waits for it. It goes on behind the later ones.
  if (!state.filling) {
    state.filling = vectors
      .fill(closing.signal)
      .catch(rest)
      .finally(() => {
        state.filling = undefined;
      });
    await Promise.race([
      state.filling,
      setTimeout(WAIT_MS, undefined, { signal: deadline, ref: false }).catch(() => {}),
    ]);
  }
  return vectors.likenessTo(vector);
}
