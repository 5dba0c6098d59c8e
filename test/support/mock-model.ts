import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readAll } from "node:stream/consumers";

/** One answer of the model: words, or a tool call as the host names it. */
export type Reply = { say: string } | { tool: string; args: unknown; namespace?: string; custom?: boolean };

export interface ModelRequest {
  body: any;
  /** Every string in the request, one after another: all that the model could read. */
  text: string;
}

type Event = [name: string | undefined, data: unknown];

const USAGE = { input_tokens: 1, output_tokens: 1 };

function anthropic(reply: Reply, id: string): Event[] {
  const [block, delta] =
    "say" in reply
      ? [
          { type: "text", text: "" },
          { type: "text_delta", text: reply.say },
        ]
      : [
          { type: "tool_use", id: `toolu_${id}`, name: reply.tool, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(reply.args) },
        ];
  return [
    {
      type: "message_start",
      message: { id: `msg_${id}`, type: "message", role: "assistant", model: "mock", content: [], usage: USAGE },
    },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "say" in reply ? "end_turn" : "tool_use" }, usage: USAGE },
    { type: "message_stop" },
  ].map((data) => [data.type, data]);
}

function responses(reply: Reply, id: string): Event[] {
  const item =
    "say" in reply
      ? { type: "message", role: "assistant", id: `msg_${id}`, content: [{ type: "output_text", text: reply.say }] }
      : {
          namespace: reply.namespace,
          name: reply.tool,
          call_id: `call_${id}`,
          ...(reply.custom
            ? { type: "custom_tool_call", input: reply.args }
            : { type: "function_call", arguments: JSON.stringify(reply.args) }),
        };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id, usage: { ...USAGE, total_tokens: 2 } } },
  ].map((data) => [data.type, data]);
}

function gemini(reply: Reply, _id: string, { text }: ModelRequest): Event[] {
  const part = "say" in reply ? { text: reply.say } : { functionCall: { name: reply.tool, args: reply.args } };
  const candidates = [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }];
  // Gemini CLI decides by this count when to compress.
  return [[undefined, { candidates, usageMetadata: { promptTokenCount: Math.ceil(text.length / 4) } }]];
}

function chat(reply: Reply, id: string): Event[] {
  const call = "say" in reply ? undefined : { name: reply.tool, arguments: JSON.stringify(reply.args) };
  const delta =
    "say" in reply
      ? { content: reply.say }
      : { tool_calls: [{ index: 0, id: `call_${id}`, type: "function", function: call }] };
  const chunk = (choice: object) => ({
    id,
    object: "chat.completion.chunk",
    created: 1,
    model: "mock",
    choices: [{ index: 0, ...choice }],
  });
  const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
  return [
    [undefined, chunk({ delta: { role: "assistant", ...delta }, finish_reason: null })],
    [undefined, { ...chunk({ delta: {}, finish_reason: call ? "tool_calls" : "stop" }), usage }],
    [undefined, "[DONE]"],
  ];
}

const WIRES: [RegExp, (reply: Reply, id: string, request: ModelRequest) => Event[]][] = [
  [/\/messages(\?|$)/, anthropic],
  [/\/responses$/, responses],
  [/:(streamG|g)enerateContent/, gemini],
  [/\/chat\/completions$/, chat],
];

function stringsOf(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(stringsOf) : [];
}

/** A model on loopback that speaks the Anthropic, OpenAI and Gemini streaming APIs, and records what it is sent. */
export class MockModel {
  readonly requests: ModelRequest[] = [];
  readonly #server: Server;

  constructor(answer: (request: ModelRequest) => Reply | Promise<Reply>) {
    this.#server = createServer(async (incoming, response) => {
      const wire = WIRES.find(([path]) => path.test(incoming.url ?? ""))?.[1];
      if (!wire || incoming.method !== "POST") return void response.writeHead(404).end("{}");
      // A host that is closed may break off a request.
      const sent = await readAll(incoming).catch(() => undefined);
      if (sent === undefined) return;
      const body = JSON.parse(sent);
      const request = { body, text: stringsOf(body).join("\n") };
      const id = String(this.requests.push(request));
      const events = wire(await answer(request), id, request);
      if (incoming.url?.includes(":generateContent")) return void response.end(JSON.stringify(events[0]?.[1]));
      response.writeHead(200, { "content-type": "text/event-stream" });
      for (const [name, data] of events) {
        const line = typeof data === "string" ? data : JSON.stringify(data);
        response.write(`${name ? `event: ${name}\n` : ""}data: ${line}\n\n`);
      }
      response.end();
    });
  }

  /** Starts listening, and returns the base URL. */
  async start(): Promise<string> {
    await new Promise<void>((done) => this.#server.listen(0, "127.0.0.1", done));
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
