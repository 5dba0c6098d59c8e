import { resolve } from "node:path";
import type { Session } from "../../core/session.ts";
import type { Server } from "../config/server.ts";
import { type Downstream, downstreamOf } from "../downstream.ts";
import { poolSlot } from "./pool-slot.ts";
import { Recorder } from "./recorder.ts";
import { Upstream } from "./upstream.ts";

/** Relative paths mean something else in each folder, so clients share a server only where it would run in the same one. */
function folderOf(session: Session, { launch }: Server): string {
  // A lone client that moves keeps its servers, as it would on a direct connection.
  if (!poolSlot(session).capabilities) return "";
  return resolve(session.cwd, (launch.type === "stdio" && launch.cwd) || "");
}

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
    const common = `${server.key} ${server.fingerprint} ${folderOf(session, server)}`;
    const own = `${common} ${client.roots().map(({ uri }) => uri)}`;
    const apart = this.#upstreams.get(own)?.downstreams.size || this.#upstreams.get(common)?.isTakenFrom(client);
    const id = apart ? own : common;
    let upstream = this.#upstreams.get(id);
    if (!upstream?.downstreams.has(client)) {
      for (const left of this.heldBy(client)) {
        if (left.server.key === server.key && left.server.fingerprint === server.fingerprint)
          left.release(client, "the workspace changed");
      }
    }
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
      else upstream.release(downstream, "its config changed");
      upstream.settle();
    }
  }

  /** The client has gone, so nobody is left to be told of what its servers held. */
  leave(downstream: Downstream): void {
    for (const upstream of this.heldBy(downstream)) upstream.release(downstream);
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
