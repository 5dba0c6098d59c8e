import {
  type ClientCapabilities,
  ProtocolError,
  type RequestOptions,
  SdkErrorCode,
} from "@modelcontextprotocol/client";
import { errorCode, explain, RoostError } from "../../core/errors.ts";
import type { Session } from "../../core/session.ts";
import type { Server } from "../config/server.ts";
import { type Ask, type Downstream, downstreamOf, type Exchange } from "../downstream.ts";
import { ServerLog } from "../log.ts";
import { redactData } from "../redact.ts";
import { NO_TIMEOUT_MS } from "./connect.ts";
import { Link, type Owner } from "./link.ts";
import type { Recorder } from "./recorder.ts";
import { Turns } from "./turns.ts";

const CHECK_MS = 5000;

/** The clients that may use one run of a server: `only` one, or all with this folder and these roots. */
export interface Company {
  capabilities: ClientCapabilities;
  only?: Downstream;
  folder?: string;
  roots?: string;
}

/** Why a server's state was lost, by the server's name, for each client that has yet to be told. */
const losses = new WeakMap<Downstream, Map<string, string>>();

/** One server definition over time: it starts on demand, stays while it may hold state, and restarts after a crash. */
export class Upstream implements Owner {
  server: Server;
  readonly company: Company;
  readonly log: ServerLog;
  /** The clients whose config holds this definition. */
  readonly downstreams = new Set<Downstream>();
  /** Those that have made calls to the present run. */
  readonly #users = new Set<Downstream>();
  readonly #recorder: Recorder;
  readonly #visits: (Exchange | undefined)[] = [];
  readonly #turns: Turns | undefined;
  #link: Link | undefined;
  #live = false;
  #checking: Promise<void> | undefined;
  /** How many users the present run has had, those that left included. */
  #usedBy = 0;
  #stopped: Promise<void>;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(session: Session, server: Server, company: Company, recorder: Recorder, after: Promise<void>) {
    this.server = server;
    this.company = company;
    this.log = new ServerLog(session, server);
    this.#recorder = recorder;
    this.#stopped = after;
    if (company.only?.isCrowd) this.#turns = new Turns();
  }

  /** The link, if the server is up now. */
  get running(): Link | undefined {
    return this.#live ? this.#link : undefined;
  }

  get isSpent(): boolean {
    return this.downstreams.size === 0 && !this.#link && this.#visits.length === 0;
  }

  soleClient(): Downstream | undefined {
    return this.company.only ?? (this.#usedBy === 1 ? [...this.#users][0] : undefined);
  }

  readonly ask: Ask = async (request, signal) => {
    const ask = this.#turns?.ask ?? this.#visits.findLast(Boolean)?.ask;
    if (ask) return ask(request, signal);
    if (this.#usedBy > 0 && this.company.only) return this.company.only.ask(request, signal);
    // It is only being indexed, which must never put a form or a login before the person.
    throw new Error("Nobody can be asked now.");
  };

  /**
   * Runs `work` on the running server. With an `exchange` it is a real use, after which the server stays up;
   * without one it is only a look, and a server that was started for it stops again.
   */
  async visit<T>(session: Session, exchange: Exchange | undefined, work: (link: Link) => Promise<T> | T): Promise<T> {
    const client = downstreamOf(session);
    this.#visits.push(exchange);
    clearTimeout(this.#idleTimer);
    // It may have died so lately that its pipes are still open.
    if (this.#live && this.#link?.witness.exit) this.closed(this.#link);
    try {
      const alone = exchange !== undefined && this.#visits.length === 1;
      const { running } = this;
      if (running && (running.suspect || (alone && running.storeChanged))) {
        this.#checking ??= this.#check(running, alone).finally(() => {
          this.#checking = undefined;
        });
      }
      // Calls that come meanwhile wait too, and so keep their order.
      if (this.#checking) await this.#checking;
      const link = this.running ?? (await this.#reach(session));
      if (exchange && !this.#users.has(client)) {
        this.#users.add(client);
        this.#usedBy++;
      }
      try {
        return await (exchange && this.#turns ? this.#turns.run(exchange.ask, async () => work(link)) : work(link));
      } catch (error) {
        throw this.#failure(link, error, session);
      }
    } finally {
      this.#visits.splice(this.#visits.indexOf(exchange), 1);
      this.settle();
    }
  }

  /** Without a `timeout` in its entry, a request may take as long as the host will wait. */
  requestOptions({ signal }: Session, { onprogress }: Exchange): RequestOptions {
    const timeout = Math.min(this.server.timeoutMs || NO_TIMEOUT_MS, NO_TIMEOUT_MS);
    return { signal, onprogress, timeout, resetTimeoutOnProgress: true };
  }

  /** Once after each restart, the sentence that tells the agent of it. */
  takeLoss(session: Session): string | undefined {
    const [client, { name }] = [downstreamOf(session), this.server];
    const because = losses.get(client)?.get(name);
    // A call that outlasts its server's config still ran on the old state.
    if (!because || !this.downstreams.has(client)) return undefined;
    losses.get(client)?.delete(name);
    return `Server ${name} was restarted because ${because}, so any state that it held was lost.`;
  }

  /** `because` is what the client's next call is told, if it had used the server. */
  release(client: Downstream, because: string): void {
    if (!this.downstreams.delete(client)) return;
    if (this.#users.delete(client)) this.#noteLoss(client, because);
    this.settle();
  }

  /** Stops the server if nobody needs it any more. Calls in flight finish first. */
  settle(): void {
    const unwanted = this.downstreams.size === 0;
    if (!this.#link || this.#visits.some((exchange) => exchange || !unwanted)) return;
    const { idleTimeoutMs } = this.server;
    clearTimeout(this.#idleTimer);
    if (unwanted || this.#usedBy === 0) void this.stop();
    else if (idleTimeoutMs) {
      const rest = () => void this.stop(`it had been idle for ${idleTimeoutMs / 1000} s`);
      this.#idleTimer = setTimeout(rest, Math.min(idleTimeoutMs, NO_TIMEOUT_MS)).unref();
    }
  }

  async stop(because?: string): Promise<void> {
    this.#forget(because);
    await this.#stopped;
    this.log.flush();
  }

  closed(link: Link): void {
    if (link !== this.#link) return;
    const { exit } = link.witness;
    const fault = link.diagnose(new Error("the connection was lost"), "call").message;
    this.log.write("fault", fault.split("\n")[0] ?? "");
    const because = exit ? `it crashed (${exit.signal ?? `exit ${exit.code}`})` : "the connection was lost";
    // Some hosts send this to all of Roost's children as they leave, which is no fault of the server's.
    this.#forget(because, exit?.signal === "SIGTERM" ? undefined : fault);
  }

  #noteLoss(client: Downstream, because: string): void {
    losses.set(client, (losses.get(client) ?? new Map()).set(this.server.name, because));
  }

  #forget(because: string | undefined, fault?: string): void {
    const link = this.#link;
    if (because) for (const client of this.#users) this.#noteLoss(client, because);
    if (this.#live || fault) this.#recorder.changed(this, this.server.key, false, fault);
    clearTimeout(this.#idleTimer);
    this.#link = undefined;
    this.#live = false;
    this.#users.clear();
    this.#usedBy = 0;
    if (link) this.#stopped = Promise.allSettled([this.#stopped, link.close()]).then(() => {});
  }

  /** Lets go of a link that has lost its connection or, if no call is in flight, that has an old secret. */
  async #check(link: Link, alone: boolean): Promise<void> {
    let because = alone && (await link.hasOldSecret()) ? "one of its secrets changed" : undefined;
    if (!because && link.suspect) {
      link.suspect = false;
      await link.relist(["tools"], CHECK_MS).catch((error) => {
        // A server that is only busy still holds its session.
        if (errorCode(error) !== SdkErrorCode.RequestTimeout) because = "the connection was lost";
      });
    }
    if (because && link === this.#link) void this.stop(because);
  }

  async #reach(session: Session): Promise<Link> {
    this.#link ??= new Link(session, this, this.#stopped);
    const link = this.#link;
    try {
      await link.ready;
    } catch (error) {
      if (link === this.#link) {
        this.log.write("fault", explain(error));
        this.#forget(undefined, explain(error));
      }
      throw error;
    }
    if (link === this.#link && !this.#live) {
      this.#live = true;
      this.#recorder.changed(this, this.server.key, true);
    }
    return link;
  }

  #failure(link: Link, error: unknown, session: Session): unknown {
    if (error instanceof RoostError) return error;
    if (session.signal?.aborted) return new RoostError("cancelled", "The call was cancelled.");
    if (error instanceof ProtocolError) {
      // The server's own answer, which is passed on as it came, less any secret.
      const { message, data } = redactData({ message: error.message, data: error.data }, link.witness.redact);
      return Object.assign(error, { message: [message, this.takeLoss(session)].filter(Boolean).join("\n"), data });
    }
    link.suspect = this.server.launch.type !== "stdio";
    const { code, message, cure } = link.diagnose(error, "call");
    const unsure = ["unauthorized", "login-needed"].includes(code)
      ? ""
      : "The call may or may not have run, and was not repeated. ";
    return new RoostError(code, message, unsure + cure);
  }
}
