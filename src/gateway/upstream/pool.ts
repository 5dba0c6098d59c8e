import { resolve } from "node:path";
import type { Session } from "../../core/session.ts";
import type { Server } from "../config/server.ts";
import { type Downstream, downstreamOf } from "../downstream.ts";
import { poolSlot } from "./pool-slot.ts";
import { Recorder } from "./recorder.ts";
import { type Company, Upstream } from "./upstream.ts";

/** Who may use one run of a server together, and what the server is told that they can do. */
function companyOf(session: Session, server: Server, client: Downstream): Company {
  const capabilities = client.capabilities();
  // A lone client that moves keeps its servers, as it would on a direct connection.
  if (!poolSlot(session).manyClients) return { capabilities, only: client };
  // Relative paths mean something else in each folder.
  const folder = resolve(session.cwd, (server.launch.type === "stdio" && server.launch.cwd) || "");
  if (server.shared) return { capabilities: {}, folder };
  // A server does not say whose call a question comes from, so one that may ask has a single client.
  if (capabilities.elicitation || capabilities.sampling) return { capabilities, folder, only: client };
  return { capabilities, folder, roots: String(client.roots().map(({ uri }) => uri)) };
}

const isSameCompany = (a: Company, b: Company) =>
  a.only === b.only && a.folder === b.folder && a.roots === b.roots && !a.capabilities.roots === !b.capabilities.roots;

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
    const company = companyOf(session, server, client);
    const alike = [...this.#upstreams].filter((other) => isSameDefinition(other.server, server));
    const upstream =
      alike.find((other) => isSameCompany(other.company, company)) ?? this.#add(session, server, company);
    if (!upstream.downstreams.has(client))
      for (const left of alike) left.release(client, "the workspace or its config changed");
    upstream.server = server;
    upstream.downstreams.add(client);
    return upstream;
  }

  /** Those that this client has used or looked at, and still has in its config. */
  heldBy(downstream: Downstream): Upstream[] {
    return [...this.#upstreams].filter(({ downstreams }) => downstreams.has(downstream));
  }

  /** Lets go of the definitions that are no longer among `servers`. Unchanged ones keep running. */
  keepOnly(downstream: Downstream, servers: Map<string, Server>): void {
    for (const upstream of this.heldBy(downstream)) {
      const now = servers.get(upstream.server.name);
      if (now && isSameDefinition(now, upstream.server)) upstream.server = now;
      else upstream.release(downstream, "its config changed");
      upstream.settle();
    }
  }

  rootsChanged(downstream: Downstream): void {
    for (const upstream of this.heldBy(downstream)) {
      const { capabilities, only } = upstream.company;
      if (only) upstream.running?.client.sendRootsListChanged().catch(() => {});
      else if (capabilities.roots) upstream.release(downstream, "the workspace changed");
    }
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
