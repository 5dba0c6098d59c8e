import type { Session } from "../../core/session.ts";
import type { Server } from "../config/server.ts";
import { type Downstream, downstreamOf } from "../downstream.ts";
import { poolSlot } from "./pool-slot.ts";
import { Recorder } from "./recorder.ts";
import { Upstream } from "./upstream.ts";

/** The servers of one Roost process, by definition, for all of its clients. */
export class Pool {
  readonly recorder: Recorder;
  readonly #upstreams = new Map<string, Upstream>();
  #closed = false;

  constructor(session: Session) {
    this.recorder = new Recorder(session);
  }

  get(session: Session, server: Server): Upstream {
    if (this.#closed) throw new Error("Roost is shutting down.");
    const client = downstreamOf(session);
    const common = `${server.key} ${server.fingerprint}`;
    const own = `${common} ${client.roots().map(({ uri }) => uri)}`;
    const apart = this.#upstreams.get(own)?.downstreams.size || this.#upstreams.get(common)?.isTakenFrom(client);
    const id = apart ? own : common;
    let upstream = this.#upstreams.get(id);
    if (!upstream) {
      const replaced = (other: Upstream) => other.server.name === server.name && other.downstreams.size === 0;
      const earlier = [...this.#upstreams.values()].findLast(replaced);
      upstream = new Upstream(session, server, this.recorder, earlier);
      this.#upstreams.set(id, upstream);
    }
    upstream.server = server;
    upstream.downstreams.add(client);
    return upstream;
  }

  /** Those that this client has used or looked at, and still has in its config. */
  heldBy(downstream: Downstream): Upstream[] {
    return [...this.#upstreams.values()].filter(({ downstreams }) => downstreams.has(downstream));
  }

  /** Lets go of the definitions that are no longer among `servers`. Unchanged ones keep running. */
  keepOnly(downstream: Downstream, servers: Map<string, Server>): void {
    for (const upstream of this.heldBy(downstream)) {
      const { name, key, fingerprint } = upstream.server;
      const now = servers.get(name);
      if (now?.key === key && now.fingerprint === fingerprint) upstream.server = now;
      else upstream.downstreams.delete(downstream);
      upstream.settle();
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#upstreams.values()].map((upstream) => upstream.stop()));
    await this.recorder.flush();
  }
}

export function poolOf(session: Session): Pool {
  const slot = poolSlot(session);
  if (!slot.pool) session.shared.defer(() => slot.pool?.close());
  slot.pool ??= new Pool(session);
  return slot.pool;
}
