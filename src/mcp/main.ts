import { parseArgs } from "node:util";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { createSession, type Session } from "../core/session.ts";
import { type Era, Guest } from "./guest.ts";
import { createServer, overhear } from "./server.ts";

const MAX_MESSAGE_BYTES = 64 * 2 ** 20;
/** Past this the process ends anyway, and each server's watchdog finishes the job. */
const SHUTDOWN_MS = 4000;

/** Serves one client on stdio, and ends the process when it leaves or a signal comes. */
export async function serveOnStdio(given: Session): Promise<never> {
  // stdout belongs to the protocol, whatever a library may print.
  console.log = console.info = console.debug = console.error;
  const say = (message: string) => void process.stderr.write(`roost: ${message}\n`);
  const session: Session = { ...given, door: "mcp", yes: false, say };
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: MAX_MESSAGE_BYTES });
  let guest: Guest | undefined;
  const admit = ({ era }: { era: Era }) => {
    guest = new Guest(session, era);
    return createServer(guest);
  };
  const served = serveStdio(admit, { transport });
  const { onmessage, onclose } = transport;
  transport.onmessage = (message) => {
    onmessage?.(message);
    if (guest?.era === "modern") void overhear(guest, message);
  };
  // A fault in background work must not take the session's servers and their state with it.
  process.on("unhandledRejection", (error) => say(String((error as Error)?.stack ?? error)));
  process.stderr.on("error", () => {});

  await new Promise((leave) => {
    transport.onclose = () => leave(onclose?.());
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, leave);
  });
  setTimeout(() => process.exit(0), SHUTDOWN_MS);
  await served.close();
  await session.shared.close();
  process.exit(0);
}

/** `roost mcp` as hosts start it, without loading the command line. Returns false for flags that need that. */
export function main({ args, packageRoot }: { args: string[]; packageRoot: string }): boolean {
  const text = { type: "string" } as const;
  let flags: { config?: string[]; host?: string; home?: string };
  try {
    flags = parseArgs({
      args: args.slice(1),
      options: { config: { ...text, multiple: true }, host: text, home: text },
    }).values;
  } catch {
    return false;
  }
  const { config: configFiles, host, home } = flags;
  void serveOnStdio(
    createSession({ door: "mcp", env: process.env, cwd: process.cwd(), packageRoot, configFiles, host, home }),
  );
  return true;
}
