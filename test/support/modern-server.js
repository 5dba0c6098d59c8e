// An MCP server of the 2026-07-28 era, on the official SDK. Run as a program, it speaks only that era on stdio.
import { fileURLToPath } from "node:url";
import { inputRequired, Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const text = (value) => ({ content: [{ type: "text", text: value }] });
const NAME_FORM = { type: "object", properties: { name: { type: "string" } } };

export function modernServer({ era }, names = ["era", "greet", "grow", "wait"]) {
  const server = new Server({ name: "modern", version: "1" }, { capabilities: { tools: { listChanged: true } } });
  server.setRequestHandler("tools/list", () => ({
    tools: names.map((name) => ({ name, inputSchema: { type: "object" } })),
  }));
  server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    if (params.name === "grow") {
      names.push("sprout");
      await server.sendToolListChanged();
    }
    if (params.name === "wait") {
      await mcpReq.notify({
        method: "notifications/progress",
        params: { progressToken: mcpReq._meta.progressToken, progress: 1 },
      });
      await new Promise(() => {});
    }
    if (params.name !== "greet") return text(era);
    const answer = mcpReq.inputResponses?.who;
    if (answer) return text(`Hello, ${answer.content.name}`);
    return inputRequired({
      inputRequests: { who: inputRequired.elicit({ message: "Who?", requestedSchema: NAME_FORM }) },
    });
  });
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) serveStdio(modernServer, { legacy: "reject" });
