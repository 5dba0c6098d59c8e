import { ProtocolError, type RequestOptions, SdkErrorCode } from "@modelcontextprotocol/client";
import { errorCode, explain, RoostError } from "../../core/errors.ts";
import type { Session } from "../../core/session.ts";
import type { Server } from "../config/server.ts";
import { type Ask, type Downstream, downstreamOf, type Exchange } from "../downstream.ts";
import { ServerLog } from "../log.ts";
import { redactData } from "../redact.ts";
import { askerAmong, type Visit } from "./asker.ts";
import { NO_TIMEOUT_MS } from "./connect.ts";
import { Link, type Owner } from "./link.ts";
import type { Recorder } from "./recorder.ts";

const CHECK_MS = 5000;

/** One server definition over time: it starts on demand, stays while it may hold state, and restarts after a crash. */
export class Upstream implements Owner {
  server: Server;
  readonly log: ServerLog;
  /** The clients whose config holds this definition. */
  readonly downstreams = new Set<Downstream>();
  readonly #recorder: Recorder;
  readonly #visits: Visit[] = [];
  #latest!: Downstream;
  #link: Link | undefined;
  #live = false;
  #checking: Promise<void> | undefined;
  #holdsState = false;
  #lostBecause: string | undefined;
  #releasedBecause: string | undefined;
  #stopped: Promise<unknown>;
  #idleTimer: NodeJS.Timeout | undefined;

  /** `earlier` is the definition that this one replaces. Its server must let go of ports and locks first. */
  constructor(session: Session, server: Server, recorder: Recorder, earlier?: Upstream) {
    this.server = server;
    this.log = new ServerLog(session, server);
    this.#recorder = recorder;
    this.#stopped = earlier ? earlier.#stopped : Promise.resolve();
    if (earlier && (earlier.#holdsState || earlier.#lostBecause)) this.#lostBecause = earlier.#releasedBecause;
  }

  /** The link, if the server is up now. */
  get running(): Link | undefined {
    return this.#live ? this.#link : undefined;
  }

  /** A server that has asked for roots works in them, so it cannot also serve a client that is somewhere else. */
  isTakenFrom(client: Downstream): boolean {
    const told = this.#link?.roots;
    if (!told || [...this.downstreams].every((other) => other === client)) return false;
    return String(told.map(({ uri }) => uri)) !== String(client.roots().map(({ uri }) => uri));
  }

  current(): Downstream {
    return this.#visits.at(-1)?.downstream ?? this.#latest;
  }

  readonly ask: Ask = async (request, signal) => {
    const visit = await askerAmong(this.#visits, signal);
    if (visit?.exchange) {
      visit.questions++;
      return visit.exchange.ask(request, signal).finally(() => visit.questions--);
    }
    if (this.#holdsState) return this.current().ask(request, signal);
    // It is only being indexed, which must never put a form or a login before the person.
    throw new Error("Nobody can be asked now.");
  };

  /**
   * Runs `work` on the running server. With an `exchange` it is a real use, after which the server stays up;
   * without one it is only a look, and a server that was started for it stops again.
   */
  async visit<T>(session: Session, exchange: Exchange | undefined, work: (link: Link) => Promise<T> | T): Promise<T> {
    const visit: Visit = { downstream: downstreamOf(session), exchange, questions: 0 };
    this.#latest = visit.downstream;
    this.#visits.push(visit);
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
      if (exchange) this.#holdsState = true;
      try {
        const result = await work(link);
        visit.answered = true;
        return result;
      } catch (error) {
        throw this.#failure(link, error, session);
      }
    } finally {
      this.#visits.splice(this.#visits.indexOf(visit), 1);
      this.settle();
    }
  }

  /** Without a `timeout` in its entry, a request may take as long as the host will wait. */
  requestOptions({ signal }: Session, { onprogress }: Exchange): RequestOptions {
    const timeout = Math.min(this.server.timeoutMs || NO_TIMEOUT_MS, NO_TIMEOUT_MS);
    return { signal, onprogress, timeout, resetTimeoutOnProgress: true };
  }

  /** Once after each restart, the sentence that tells the agent of it. */
  takeLoss(): string | undefined {
    const because = this.#lostBecause;
    this.#lostBecause = undefined;
    return (
      because && `Server ${this.server.name} was restarted because ${because}, so any state that it held was lost.`
    );
  }

  /** `because` is what the next caller is told, if the server stops for this and held state. */
  release(client: Downstream, because?: string): void {
    this.downstreams.delete(client);
    this.#releasedBecause = because;
    this.settle();
  }

  /** Stops the server if nobody needs it any more. Calls in flight finish first. */
  settle(): void {
    const unwanted = this.downstreams.size === 0;
    if (!this.#link || this.#visits.some(({ exchange }) => exchange || !unwanted)) return;
    const { idleTimeoutMs } = this.server;
    clearTimeout(this.#idleTimer);
    if (unwanted) void this.stop(this.#releasedBecause);
    else if (!this.#holdsState) void this.stop();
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

  #forget(because: string | undefined, fault?: string): void {
    const link = this.#link;
    if (this.#holdsState) this.#lostBecause = because;
    if (this.#live || fault) this.#recorder.changed(this, this.server.key, false, fault);
    clearTimeout(this.#idleTimer);
    this.#link = undefined;
    this.#live = this.#holdsState = false;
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
      return Object.assign(error, { message: [message, this.takeLoss()].filter(Boolean).join("\n"), data });
    }
    link.suspect = this.server.launch.type !== "stdio";
    const { code, message, cure } = link.diagnose(error, "call");
    const unsure = ["unauthorized", "login-needed"].includes(code)
      ? ""
      : "The call may or may not have run, and was not repeated. ";
    return new RoostError(code, message, unsure + cure);
  }
}
