// The least that a gateway can do: no checks, policy or log. `sdk` passes each request through the official SDK by its
// shortest path, and `json` only parses each line and writes it again. The other arguments are a server's script.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/client";
import { Server } from "@modelcontextprotocol/server";

function transportOn(input, output) {
  const transport = {
    start: async () => void createInterface(input).on("line", (line) => transport.onmessage(JSON.parse(line))),
    send: async (message) => void output.write(`${JSON.stringify(message)}\n`),
    close: async () => {},
  };
  return transport;
}

const [way, ...script] = process.argv.slice(2);
const child = spawn(process.execPath, script, { stdio: ["pipe", "pipe", "ignore"] });
process.stdin.on("end", () => child.kill());
const [up, down] = [transportOn(child.stdout, child.stdin), transportOn(process.stdin, process.stdout)];

if (way === "json") {
  [up.onmessage, down.onmessage] = [down.send, up.send];
  await Promise.all([up.start(), down.start()]);
} else {
  const anything = { "~standard": { version: 1, vendor: "relay", validate: (value) => ({ value }) } };
  const client = new Client({ name: "relay", version: "1" });
  await client.connect(up);
  const server = new Server({ name: "relay", version: "1" }, { capabilities: { tools: {} } });
  server.fallbackRequestHandler = ({ method, params }, { mcpReq }) =>
    client.request({ method, params }, anything, { signal: mcpReq.signal });
  await server.connect(down);
}
