// The least that a gateway on the official SDK can do: no checks, policy or log. Its arguments are a server's script.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const client = new Client({ name: "relay", version: "1" });
await client.connect(new StdioClientTransport({ command: process.execPath, args: process.argv.slice(2) }));

serveStdio(() => {
  const server = new Server({ name: "relay", version: "1" }, { capabilities: { tools: {} } });
  for (const method of ["tools/list", "tools/call"]) {
    server.setRequestHandler(method, (request, { mcpReq }) => client.request(request, { signal: mcpReq.signal }));
  }
  server.onclose = () => client.close();
  return server;
});
