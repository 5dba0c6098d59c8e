import type { JSONRPCMessage } from "@modelcontextprotocol/client";
import { quietly } from "../core/errors.ts";

export const MAX_MESSAGE = 64 * 2 ** 20;

/** The SDK checks the rest of its shape when it is delivered. */
export function parseMessage(text: string): JSONRPCMessage | undefined {
  const message = quietly(() => JSON.parse(text));
  return message?.jsonrpc === "2.0" ? message : undefined;
}

/** Cuts a stream of text into lines. A line past `limit` goes to `onOverflow` once, and the rest of it is dropped. */
export function lineSplitter(limit: number, onLine: (line: string) => void, onOverflow: () => void) {
  let partial = "";
  let skipping = false;
  const add = (piece: string) => {
    if (skipping) return;
    partial += piece;
    if (partial.length <= limit) return;
    partial = "";
    skipping = true;
    onOverflow();
  };
  const end = () => {
    const line = partial.endsWith("\r") ? partial.slice(0, -1) : partial;
    partial = "";
    skipping = false;
    if (line) onLine(line);
  };
  return {
    end,
    push(chunk: string): void {
      let from = 0;
      for (let to = chunk.indexOf("\n"); to !== -1; to = chunk.indexOf("\n", from)) {
        add(chunk.slice(from, to));
        end();
        from = to + 1;
      }
      add(chunk.slice(from));
    },
  };
}
