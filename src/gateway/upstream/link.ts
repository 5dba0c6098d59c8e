import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  type CallToolRequestParams,
  type CallToolResult,
  type Client,
  type ClientContext,
  type McpSubscription,
  type Notification,
  type RequestOptions,
  SdkError,
  SdkErrorCode,
  type Tool,
} from "@modelcontextprotocol/client";
import { explain, RoostError } from "../../core/errors.ts";
import { stampOf } from "../../core/files.ts";
import type { Session } from "../../core/session.ts";
import type { Offer } from "../catalog.ts";
import { writeCatalog } from "../catalog-write.ts";
import { resolveLaunch } from "../config/resolve.ts";
import { secretsFile } from "../config/secrets.ts";
import { type Launch, NO_TIMEOUT_MS, type Server } from "../config/server.ts";
import { variablesOf } from "../config/variables.ts";
import type { Downstream, InputRequest } from "../downstream.ts";
import type { ServerLog } from "../log.ts";
import { redactData } from "../redact.ts";
import { ANY_RESULT } from "./any-result.ts";
import type { Company } from "./company.ts";
import { connect } from "./connect.ts";
import { diagnose, startTimeout } from "./diagnose.ts";
import { ALL_LISTS, type Lists, readLists } from "./offer.ts";
import { Witness } from "./witness.ts";

const CHANGED_LISTS: Record<string, (keyof Lists)[]> = {
  "notifications/tools/list_changed": ["tools"],
  "notifications/prompts/list_changed": ["prompts"],
  "notifications/resources/list_changed": ["resources", "templates"],
};

/** A server that announces changes without pause is listed again no more often than this. */
const RELIST_MS = 50;

/** The launch as it is written. A URL is cut down to its host, since any other part of it may be a key. */
function summaryOf(launch: Launch): string {
  if (launch.type === "stdio") return [launch.command, ...launch.args].join(" ");
  return launch.url.replace(/^(\w+:\/\/)(?:[^/]*@)?([^/?#]*).*/s, "$1$2");
}

/** What a link needs of the upstream that it serves. */
export interface Owner {
  readonly server: Server;
  readonly log: ServerLog;
  readonly company: Company;
  closed(link: Link): void;
}

/** One run of a server, or one connection to it. It keeps the server's page of the index up to date. */
export class Link {
  readonly witness: Witness;
  /** Resolves when it is connected and listed, or rejects with the diagnosis. */
  readonly ready: Promise<void>;
  client!: Client;
  offer!: Offer;
  /** A remote connection that has shown an error is checked before the next call is entrusted to it. */
  suspect = false;
  /** Why the index could not be written. Calls work without it. */
  indexFault: RoostError | undefined;
  readonly #session: Session;
  readonly #owner: Owner;
  readonly #opening = new AbortController();
  readonly #stale = new Set<keyof Lists>();
  readonly #followed = new Map<string, McpSubscription>();
  #launch: Launch;
  /** Of the store when its variables were last read. Unset if it has none. */
  #secretsStamp: string | undefined;
  #relisting: Promise<void> = Promise.resolve();

  constructor(session: Session, owner: Owner, after: Promise<unknown>) {
    this.#session = session;
    this.#owner = owner;
    this.#launch = owner.server.launch;
    this.witness = new Witness(owner.log);
    this.ready = after.then(() => this.#open());
  }

  get storeChanged(): boolean {
    return this.#secretsStamp !== undefined && this.#secretsStamp !== this.#stampStore();
  }

  /** Whether `roost secret set` has changed what it was started with. */
  async hasOldSecret(): Promise<boolean> {
    if (!this.storeChanged) return false;
    const stamp = this.#stampStore();
    const now = await this.#resolve().catch(() => undefined);
    if (now && !isDeepStrictEqual(now.launch, this.#launch)) return true;
    this.#secretsStamp = stamp;
    return false;
  }

  diagnose(error: unknown, phase: "start" | "call"): RoostError {
    return diagnose(error, { server: this.#owner.server, launch: this.#launch, witness: this.witness, phase });
  }

  call({ name, inputSchema }: Tool, params: CallToolRequestParams, options: RequestOptions): Promise<CallToolResult> {
    // Only `callTool` mirrors arguments into the new era's HTTP headers. Given the definition, it never sends a call
    // again; without the output schema, it rejects no result.
    if (this.offer.dialect === "modern")
      return this.client.callTool(params, { ...options, toolDefinition: { name, inputSchema } });
    return this.client.request({ method: "tools/call", params }, ANY_RESULT, options);
  }

  /** Asks the server for these lists again. */
  async relist(kinds: (keyof Lists)[], timeout = startTimeout(this.#owner.server)): Promise<void> {
    const lists = await readLists(this.client, kinds, { timeout });
    this.offer = { ...this.offer, ...lists };
    this.#index();
  }

  /** Starts or stops a client's notices of one resource's updates. */
  async follow(uri: string, client: Downstream, wanted: boolean): Promise<void> {
    const { followers } = this.#owner.company;
    const clients = followers.get(uri) ?? new Set();
    clients[wanted ? "add" : "delete"](client);
    if (clients.size > 0) followers.set(uri, clients);
    else followers.delete(uri);
    if (wanted || clients.size === 0) await this.#tellWanted(uri, wanted);
  }

  async close(): Promise<void> {
    this.#opening.abort(new RoostError("stopped", `Server ${this.#owner.server.name} was stopped while it started.`));
    await this.ready.then(
      () => this.client.close(),
      () => {},
    );
  }

  async #tellWanted(uri: string, wanted: boolean): Promise<void> {
    const { client } = this;
    if (!client.getServerCapabilities()?.resources?.subscribe) return;
    if (this.offer.dialect !== "modern") {
      await (wanted ? client.subscribeResource({ uri }) : client.unsubscribeResource({ uri }));
      return;
    }
    await this.#followed.get(uri)?.close();
    if (wanted) this.#followed.set(uri, await client.listen({ resourceSubscriptions: [uri] }));
    else this.#followed.delete(uri);
  }

  #stampStore(): string {
    return stampOf(secretsFile(this.#session)) ?? "none";
  }

  async #resolve(): ReturnType<typeof resolveLaunch> {
    const [session, { server }] = [this.#session, this.#owner];
    const { launch, secrets } = await resolveLaunch(session, server);
    if (launch.type === "stdio") launch.cwd = resolve(session.cwd, launch.cwd ?? "");
    return { launch, secrets };
  }

  async #open(): Promise<void> {
    const { server, log } = this.#owner;
    const { signal } = this.#opening;
    if (variablesOf(server.launch).size > 0) this.#secretsStamp = this.#stampStore();
    const { launch, secrets } = await this.#resolve();
    this.#launch = launch;
    this.witness.hide(secrets);
    log.write("start", this.witness.redact(summaryOf(server.launch)));

    const began = performance.now();
    const timedOut = new SdkError(SdkErrorCode.RequestTimeout, "Timed out");
    const deadline = setTimeout(() => this.#opening.abort(timedOut), startTimeout(server));
    const { capabilities } = this.#owner.company;
    try {
      const prepare = (client: Client) => this.#listen(client);
      const attempt = { session: this.#session, server, launch, witness: this.witness, capabilities, prepare, signal };
      const { client, dialect } = await connect(attempt);
      this.client = client;
      if (dialect === "modern") await this.#subscribe();
      this.offer = {
        dialect,
        version: client.getServerVersion()?.version,
        instructions: client.getInstructions(),
        listedFor: Object.keys(capabilities).sort(),
        ...((await readLists(client, ALL_LISTS, { signal, timeout: NO_TIMEOUT_MS })) as Lists),
      };
      if (!client.transport) throw new Error("it closed the connection");
      client.onclose = () => this.#owner.closed(this);
    } catch (error) {
      await this.client?.close();
      throw this.diagnose(error, "start");
    } finally {
      clearTimeout(deadline);
    }
    const spoken = this.client.getNegotiatedProtocolVersion();
    log.write(
      "ready",
      `${this.offer.tools.length} tools, protocol ${spoken}, ${Math.round(performance.now() - began)} ms`,
    );
    this.#index();
    // A host is never told that a subscription ended with an earlier run.
    for (const uri of this.#owner.company.followers.keys()) this.#tellWanted(uri, true).catch(() => {});
  }

  /** A server of the new era announces changes only to those who ask. */
  async #subscribe(): Promise<void> {
    const { tools, prompts, resources } = this.client.getServerCapabilities() ?? {};
    if (!tools?.listChanged && !prompts?.listChanged && !resources?.listChanged) return;
    const filter = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };
    await this.client.listen(filter, { timeout: 5000 }).catch(() => {});
  }

  #listen(client: Client): void {
    const { company } = this.#owner;
    const { roots, elicitation, sampling } = company.capabilities;
    const ask = (asked: InputRequest, { mcpReq }: ClientContext) => company.ask(asked, mcpReq.signal) as never;
    if (roots) client.setRequestHandler("roots/list", () => ({ roots: company.roots() }));
    if (elicitation) client.setRequestHandler("elicitation/create", ask);
    if (sampling) client.setRequestHandler("sampling/createMessage", ask);
    client.fallbackNotificationHandler = async (notification) => this.#notified(notification);
    client.onerror = () => {
      this.suspect = this.#launch.type !== "stdio";
    };
  }

  #notified({ method, params }: Notification): void {
    const { server, log, company } = this.#owner;
    const kinds = CHANGED_LISTS[method];
    if (kinds) {
      this.#relistSoon(kinds);
      return;
    }
    const logged = method === "notifications/message";
    const passed = logged ? redactData(params, this.witness.redact) : params;
    if (logged) log.write("log", `${passed?.level} ${JSON.stringify(passed?.data)}`);
    const followers = [...company.followers].flatMap(([uri, clients]) =>
      method === "notifications/resources/updated" && String(params?.uri).startsWith(uri) ? [...clients] : [],
    );
    for (const client of new Set([company.sole, ...followers]))
      if (client && company.clients.has(client)) client.notify(server, { method, params: passed });
  }

  #relistSoon(kinds: (keyof Lists)[]): void {
    const queued = this.#stale.size > 0;
    for (const kind of kinds) this.#stale.add(kind);
    if (queued) return;
    const relist = async () => {
      await this.ready;
      const due = [...this.#stale];
      this.#stale.clear();
      await this.relist(due);
      await new Promise((rested) => setTimeout(rested, RELIST_MS).unref());
    };
    this.#relisting = this.#relisting.then(relist).catch(() => {});
  }

  #index(): void {
    const { server, log, company } = this.#owner;
    const { redact } = this.witness;
    const hidden = { ...redactData(this.offer, redact), dialect: this.offer.dialect, listedFor: this.offer.listedFor };
    // A password that happens to be a word in a tool's name must not make the tool uncallable.
    hidden.tools = hidden.tools.map((tool, at) => ({ ...tool, name: this.offer.tools[at]?.name ?? tool.name }));
    this.indexFault = undefined;
    try {
      if (writeCatalog(this.#session, server, hidden))
        for (const client of company.clients.keys()) client.listsChanged();
    } catch (error) {
      this.indexFault = new RoostError("no-index", `Server ${server.name} could not be indexed: ${explain(error)}`);
      log.write("fault", this.indexFault.message);
    }
  }
}
