import type { Readable, Writable } from "node:stream";
import { type JSONRPCMessage, serializeMessage, type Transport } from "@modelcontextprotocol/server";
import { lineSplitter, MAX_MESSAGE, parseMessage } from "../gateway/lines.ts";

/**
 * Stands in for the SDK's stdio transport, which checks each message once more than the server does, and ends the
 * session at one that is too long. It reads from the first moment, so that the opening message can choose the server.
 */
export class HostTransport implements Transport {
  onclose?: Transport["onclose"];
  onerror?: Transport["onerror"];
  onmessage?: Transport["onmessage"];
  /** Sees each message after the server has been given it. */
  overhear?: (message: JSONRPCMessage) => void;
  readonly opening: Promise<JSONRPCMessage>;
  readonly ended: Promise<unknown>;
  readonly #output: Writable;
  #early: JSONRPCMessage[] | undefined = [];

  constructor(input: Readable, output: Writable) {
    this.#output = output;
    this.ended = new Promise((end) => {
      input.on("end", end).on("error", end);
      output.on("error", end);
    });
    const refuse = (message: string) => void this.send({ jsonrpc: "2.0", error: { code: -32700, message } });
    this.opening = new Promise((open) => {
      const receive = (line: string) => {
        const message = parseMessage(line);
        if (!message) refuse("Parse error: the line is not a JSON-RPC message.");
        else if (this.#early?.push(message)) open(message);
        else this.#deliver(message);
      };
      const lines = lineSplitter(MAX_MESSAGE, receive, () =>
        refuse(`A message may have ${MAX_MESSAGE} characters at most.`),
      );
      input.setEncoding("utf8").on("data", lines.push);
    });
  }

  async start(): Promise<void> {
    const early = this.#early ?? [];
    this.#early = undefined;
    for (const message of early) this.#deliver(message);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#output.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.onclose?.();
  }

  #deliver(message: JSONRPCMessage): void {
    this.onmessage?.(message);
    this.overhear?.(message);
  }
}
