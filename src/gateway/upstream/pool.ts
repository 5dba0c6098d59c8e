import type { Session } from "../../core/session.ts";
import type { Server } from "../config/server.ts";
import { type Downstream, downstreamOf } from "../downstream.ts";
import { Company } from "./company.ts";
import { poolSlot } from "./pool-slot.ts";
import { Recorder } from "./recorder.ts";
import { Upstream } from "./upstream.ts";

const isSameDefinition = (a: Server, b: Server) => a.key === b.key && a.fingerprint === b.fingerprint;

/** The servers of one Roost process, by definition, for all of its clients. */
export class Pool {
  readonly recorder: Recorder;
  readonly #upstreams = new Set<Upstream>();
  #closed = false;

  constructor(session: Session) {
    this.recorder = new Recorder(session);
  }

  get(session: Session, server: Server): Upstream {
    if (this.#closed) throw new Error("Roost is shutting down.");
    // A client that has gone would hold the server for ever.
    session.signal?.throwIfAborted();
    const client = downstreamOf(session);
    const alike = [...this.#upstreams].filter((other) => isSameDefinition(other.server, server));
    const admits = ({ company }: Upstream) => company.admits(session, server, client);
    let upstream = alike.find((other) => other.company.clients.has(client) && admits(other));
    if (!upstream) {
      for (const left of alike) left.release(client, "the workspace, or who may share the server, changed");
      upstream = alike.find(admits) ?? this.#add(session, server, new Company(session, server, client));
    }
    upstream.hold(client, server);
    return upstream;
  }

  /** Those that this client has used or looked at, and still has in its config. */
  heldBy(downstream: Downstream): Upstream[] {
    return [...this.#upstreams].filter(({ company }) => company.clients.has(downstream));
  }

  /** Lets go of the definitions that are no longer among `servers`. Unchanged ones keep running. */
  keepOnly(downstream: Downstream, servers: Map<string, Server>): void {
    for (const upstream of this.heldBy(downstream)) {
      const now = servers.get(upstream.server.name);
      if (now && isSameDefinition(now, upstream.server)) upstream.hold(downstream, now);
      else upstream.release(downstream, "its config changed");
      upstream.settle();
    }
  }

  rootsChanged(downstream: Downstream): void {
    for (const { company, running } of this.heldBy(downstream))
      if (company.followsRootsOf(downstream)) running?.client.sendRootsListChanged().catch(() => {});
  }

  leave(downstream: Downstream): void {
    for (const upstream of this.heldBy(downstream)) upstream.release(downstream, "the client was disconnected");
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#upstreams].map((upstream) => upstream.stop()));
    await this.recorder.flush();
  }

  #add(session: Session, server: Server, company: Company): Upstream {
    const spent = [...this.#upstreams].filter((other) => other.server.name === server.name && other.isSpent);
    for (const other of spent) this.#upstreams.delete(other);
    // Those must let go of their ports and locks first.
    const after = Promise.all(spent.map((other) => other.stop())).then(() => {});
    const upstream = new Upstream(session, server, company, this.recorder, after);
    this.#upstreams.add(upstream);
    return upstream;
  }
}

export function poolOf(session: Session): Pool {
  const slot = poolSlot(session);
  if (!slot.pool) session.shared.defer(() => slot.pool?.close());
  slot.pool ??= new Pool(session);
  return slot.pool;
}
