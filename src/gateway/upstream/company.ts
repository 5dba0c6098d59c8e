import { resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { ClientCapabilities, Root } from "@modelcontextprotocol/client";
import type { Session } from "../../core/session.ts";
import type { Server } from "../config/server.ts";
import type { Ask, Downstream, Exchange } from "../downstream.ts";
import { type Habits, habitsOf, noteHabit } from "./habits.ts";
import { poolSlot } from "./pool-slot.ts";
import { Turns } from "./turns.ts";

/** Well under the minute that an SDK server waits for an answer. */
const HOLD_MS = 10_000;
const LOOK_MS = 20;
/** So that what a server offers does not depend on which client came first. */
const ALL = { roots: { listChanged: true }, elicitation: { form: {}, url: {} }, sampling: {} };
const WHOSE = "Roost cannot tell which of its clients to ask. Call again: from now on they do not share this server.";
const UNABLE = "Its client cannot answer that. Call again: from now on the server is told what the client can do.";
const NEEDS = {
  "elicitation/create": "elicitation",
  "sampling/createMessage": "sampling",
  "roots/list": "roots",
} as const;

/** One request of a client at a server. */
export interface Visit {
  client: Downstream;
  /** Unset for a mere look at the server's lists. */
  exchange?: Exchange;
  /** The server has had its last word on it. One that was cancelled or timed out may still be running there. */
  answered?: boolean;
  onEnd?(): void;
}

const urisOf = (roots: Root[]) => String(roots.map(({ uri }) => uri));
const callerOf = ({ client, exchange }: Visit) => (client.isCrowd ? exchange : client);

/** Relative paths mean something else in each folder. But a lone client that moves keeps its servers. */
function folderOf(session: Session, { launch }: Server): string | undefined {
  const cwd = (launch.type === "stdio" && launch.cwd) || "";
  return poolSlot(session).manyClients ? resolve(session.cwd, cwd) : undefined;
}

/**
 * The clients that use one process of a server together. A server does not say which call a question belongs to, so
 * they share it only until it is seen to ask.
 */
export class Company {
  /** What the server is told that its client can do. */
  readonly capabilities: ClientCapabilities;
  /** Those whose config holds the server, each with its own entry, since a workspace may adjust the time-outs. */
  readonly clients = new Map<Downstream, Server>();
  /** Those that have made calls to the present run of it. */
  readonly users = new Set<Downstream>();
  readonly visits: Visit[] = [];
  /** Who has subscribed to each resource. */
  readonly followers = new Map<string, Set<Downstream>>();
  readonly #note: (habit: keyof Habits) => void;
  readonly #folder: string | undefined;
  /** By the entry's `shared`. */
  readonly #forced: boolean;
  /** Each client's latest call that ended unanswered. */
  readonly #abandoned = new Map<Downstream, Visit>();
  /** Users that have left count too. */
  #userCount = 0;
  #only: Downstream | undefined;
  #roots: Root[] | undefined;
  #closed = false;
  #turns: Turns | undefined;

  constructor(session: Session, server: Server, client: Downstream) {
    this.#note = (habit) => noteHabit(session, server, habit);
    this.#folder = folderOf(session, server);
    this.#forced = Boolean(this.#folder && server.shared);
    const habits = this.#folder && !this.#forced ? habitsOf(session, server) : {};
    if (!this.#folder || habits.questions) this.#keepFor(client);
    else if (habits.roots) this.#roots = client.roots();
    this.capabilities = this.#only?.capabilities() ?? (this.#forced ? {} : ALL);
  }

  get isUsed(): boolean {
    return this.#userCount > 0;
  }

  /** The client that whatever the server says must be meant for, unless several have used it. */
  get sole(): Downstream | undefined {
    return this.#only ?? (this.#userCount === 1 ? [...this.users][0] : undefined);
  }

  /** The longest that any user's entry would keep the server, so that none loses its state to another's setting. */
  get idleTimeoutMs(): number | undefined {
    const users = this.users.size > 0 ? this.users : this.clients.keys();
    const longest = Math.max(...[...users].map((user) => this.clients.get(user)?.idleTimeoutMs ?? Infinity));
    return Number.isFinite(longest) ? longest : undefined;
  }

  admits(session: Session, server: Server, client: Downstream): boolean {
    const folder = folderOf(session, server);
    if (this.#closed || this.#folder !== folder || this.#forced !== Boolean(folder && server.shared)) return false;
    if (this.#only) return this.#only === client;
    if (this.#roots && urisOf(this.#roots) !== urisOf(client.roots())) return false;
    if (this.#forced || this.users.has(client)) return true;
    const { questions, roots } = habitsOf(session, server);
    return !questions && (!roots || this.#roots !== undefined);
  }

  /** Does the visit's work, once the server is up. */
  serve<T>(visit: Visit, work: () => Promise<T> | T): Promise<T> | T {
    if (!visit.exchange) return work();
    if (!this.users.has(visit.client)) this.#userCount++;
    this.users.add(visit.client);
    return this.#turns ? this.#turns.run(visit.exchange.ask, async () => work()) : work();
  }

  end(visit: Visit): void {
    this.visits.splice(this.visits.indexOf(visit), 1);
    if (!visit.answered && visit.exchange && this.isUsed) this.#abandoned.set(visit.client, visit);
    visit.onEnd?.();
  }

  /** The run of the server has ended. */
  reset(): void {
    this.users.clear();
    this.#abandoned.clear();
    this.#userCount = 0;
  }

  /** Whether the server should hear of the client's new roots. If it is shared, the client moves to another instead. */
  followsRootsOf(client: Downstream): boolean {
    if (this.#roots && this.sole === client) this.#roots = client.roots();
    return !this.#forced && this.sole === client;
  }

  /** A server that has asked for roots works in them, so from then on it serves only clients that have the same. */
  roots(): Root[] {
    this.#note("roots");
    if (this.#only) return this.#only.roots();
    if (this.#roots) return this.#roots;
    const calling = this.visits.flatMap(({ client, exchange }) => (exchange ? client : []));
    const clients =
      [calling, [...this.users], [...this.clients.keys()].slice(0, 1)].find(({ length }) => length > 0) ?? [];
    const [first = [], ...others] = clients.map((client) => client.roots());
    if (others.some((roots) => urisOf(roots) !== urisOf(first))) {
      this.#closed = true;
      throw new Error(WHOSE);
    }
    this.#roots = first;
    return first;
  }

  readonly ask: Ask = async (request, signal) => {
    this.#note("questions");
    const calls = this.visits.filter(({ exchange }) => exchange);
    // It is only being indexed, which must never put a form or a login before the person.
    if (calls.length === 0 && !this.isUsed) throw new Error("Nobody can be asked now.");
    const call = this.#only ? calls.at(-1) : await this.#findAsker(calls, signal);
    const asker = this.#only as Downstream;
    // It began as a shared server, and would go on putting questions that this client cannot take.
    if (!asker.capabilities()[NEEDS[request.method]]) {
      this.#closed = true;
      throw new Error(UNABLE);
    }
    const ask = this.#turns?.ask ?? call?.exchange?.ask ?? asker.ask;
    return ask(request, signal);
  };

  /** A call cannot end before its question is answered, so this waits until the calls that remain are one client's. */
  async #findAsker(calls: Visit[], signal?: AbortSignal): Promise<Visit | undefined> {
    this.#closed = true;
    const { sole } = this;
    const deadline = performance.now() + HOLD_MS;
    let suspects = [...this.#abandoned.values(), ...calls];
    while (new Set(suspects.map(callerOf)).size > 1) {
      if (performance.now() > deadline) throw new Error(WHOSE);
      await delay(LOOK_MS, undefined, { signal });
      suspects = suspects.filter(({ answered }) => !answered);
    }
    const call = suspects.findLast((suspect) => this.visits.includes(suspect));
    const asker = suspects[0]?.client ?? sole;
    if (!asker) throw new Error(WHOSE);
    // Another question of the same call may have been first. One that has moved on meanwhile stays where it is.
    if (this.#only) return call;
    this.#closed = !this.clients.has(asker);
    this.#keepFor(asker);
    if (call?.exchange) {
      const untilItEnds = new Promise<void>((onEnd) => Object.assign(call, { onEnd }));
      void this.#turns?.run(call.exchange.ask, () => untilItEnds);
    }
    return call;
  }

  #keepFor(client: Downstream): void {
    this.#only = client;
    if (client.isCrowd) this.#turns = new Turns();
  }
}
