import fc from "fast-check";
import { expect, test } from "vitest";
import { withMessagesChanged } from "./http-messages.ts";

test("each message is changed whole, wherever the stream is cut", async () => {
  const bodies = fc.constantFrom(
    ["application/json", '{\n"a": "中"\n}', '<{\n"a": "中"\n}>'],
    ...["\n", "\r\n", "\r"].map((end) =>
      ["text/event-stream", "data: 中|id: data:1||data:2||", "data:< 中>|id: data:1||data:<2>||"].map((text) =>
        text.replaceAll("|", end),
      ),
    ),
  );
  await fc.assert(
    fc.asyncProperty(bodies, fc.integer({ min: 1, max: 40 }), async ([type = "", sent = "", wanted], size) => {
      const bytes = Buffer.from(sent);
      const body = new ReadableStream({
        start(out) {
          for (let at = 0; at < bytes.length; at += size) out.enqueue(bytes.subarray(at, at + size));
          out.close();
        },
      });
      const response = new Response(body, { headers: { "content-type": type } });
      expect(await withMessagesChanged(response, (json) => `<${json}>`).text()).toBe(wanted);
    }),
    { seed: 1 },
  );
});
