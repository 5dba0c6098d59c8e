import { ProtocolError, type RequestOptions, SdkErrorCode } from "@modelcontextprotocol/client";
import { errorCode, explain, RoostError } from "../../core/errors.ts";
import type { Session } from "../../core/session.ts";
import { NO_TIMEOUT_MS, type Server } from "../config/server.ts";
import { type Downstream, downstreamOf, type Exchange } from "../downstream.ts";
import { ServerLog } from "../log.ts";
import { redactData } from "../redact.ts";
import type { Company, Visit } from "./company.ts";
import { Link, type Owner } from "./link.ts";
import type { Recorder } from "./recorder.ts";

const CHECK_MS = 5000;

/** Why a server's state was lost, by the server's name, for each client that has yet to be told. */
const losses = new WeakMap<Downstream, Map<string, string>>();

/** One server definition over time: it starts on demand, stays while it may hold state, and restarts after a crash. */
export class Upstream implements Owner {
  server: Server;
  readonly company: Company;
  readonly log: ServerLog;
  readonly #recorder: Recorder;
  #link: Link | undefined;
  #live = false;
  #checking: Promise<void> | undefined;
  #stopped: Promise<void>;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(session: Session, server: Server, company: Company, recorder: Recorder, after: Promise<void>) {
    this.server = server;
    this.company = company;
    this.log = new ServerLog(session, server);
    this.#recorder = recorder;
    this.#stopped = after;
  }

  /** The link, if the server is up now. */
  get running(): Link | undefined {
    return this.#live ? this.#link : undefined;
  }

  get isSpent(): boolean {
    return this.company.clients.size === 0 && !this.#link && this.company.visits.length === 0;
  }

  /**
   * Runs `work` on the running server. With an `exchange` it is a real use, after which the server stays up;
   * without one it is only a look, and a server that was started for it stops again.
   */
  async visit<T>(session: Session, exchange: Exchange | undefined, work: (link: Link) => Promise<T> | T): Promise<T> {
    const { company } = this;
    const visit: Visit = { client: downstreamOf(session), exchange };
    company.visits.push(visit);
    clearTimeout(this.#idleTimer);
    // It may have died so lately that its pipes are still open.
    if (this.#live && this.#link?.witness.exit) this.closed(this.#link);
    try {
      const alone = exchange !== undefined && company.visits.length === 1;
      const { running } = this;
      if (running && (running.suspect || (alone && running.storeChanged))) {
        this.#checking ??= this.#check(running, alone).finally(() => {
          this.#checking = undefined;
        });
      }
      // Calls that come meanwhile wait too, and so keep their order.
      if (this.#checking) await this.#checking;
      const link = this.running ?? (await this.#reach(session));
      try {
        const result = await company.serve(visit, () => work(link));
        visit.answered = true;
        return result;
      } catch (error) {
        visit.answered = error instanceof ProtocolError || error instanceof RoostError;
        throw this.#failure(link, error, session);
      }
    } finally {
      company.end(visit);
      this.settle();
    }
  }

  /** Without a `timeout` in its entry, a request may take as long as the host will wait. */
  requestOptions(session: Session, { onprogress }: Exchange): RequestOptions {
    const { timeoutMs = NO_TIMEOUT_MS } = this.company.clients.get(downstreamOf(session)) ?? this.server;
    return { signal: session.signal, onprogress, timeout: timeoutMs, resetTimeoutOnProgress: true };
  }

  /** Once after each restart, the sentence that tells the agent of it. */
  takeLoss(session: Session): string | undefined {
    const [client, { name }] = [downstreamOf(session), this.server];
    const because = losses.get(client)?.get(name);
    // A call that outlasts its server's config still ran on the old state.
    if (!because || !this.company.clients.has(client)) return undefined;
    losses.get(client)?.delete(name);
    return `Server ${name} was restarted because ${because}, so any state that it held was lost.`;
  }

  /** `server` is the definition as this client's config has it now. */
  hold(client: Downstream, server: Server): void {
    this.server = server;
    this.company.clients.set(client, server);
  }

  /** `because` is what the client's next call is told, if it had used the server. */
  release(client: Downstream, because: string): void {
    if (!this.company.clients.delete(client)) return;
    for (const [uri, clients] of this.company.followers)
      if (clients.delete(client) && clients.size === 0) this.company.followers.delete(uri);
    if (this.company.users.delete(client)) this.#noteLoss(client, because);
    this.settle();
  }

  /** Stops the server if nobody needs it any more. Calls in flight finish first. */
  settle(): void {
    const unwanted = this.company.clients.size === 0;
    if (!this.#link || this.company.visits.some(({ exchange }) => exchange || !unwanted)) return;
    const { idleTimeoutMs } = this.company;
    clearTimeout(this.#idleTimer);
    if (unwanted || !this.company.isUsed) void this.stop();
    else if (idleTimeoutMs) {
      const rest = () => void this.stop(`it had been idle for ${idleTimeoutMs / 1000} s`);
      this.#idleTimer = setTimeout(rest, idleTimeoutMs).unref();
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
    if (because) for (const client of this.company.users) this.#noteLoss(client, because);
    if (this.#live || fault) this.#recorder.changed(this, this.server.key, false, fault);
    clearTimeout(this.#idleTimer);
    this.#link = undefined;
    this.#live = false;
    this.company.reset();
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
