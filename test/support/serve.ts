import { spawn } from "node:child_process";
import { once } from "node:events";
import { type Machine, ROOST, type RunOptions } from "./machine.ts";

export interface Served {
  url: string;
  origin: string;
  mcp: string;
  token: string;
  mcpToken: string;
  /** The lines of one of the dashboard's operations. */
  post(name: string, input?: object, signal?: AbortSignal): Promise<Response>;
  /** The result of an operation that asks nothing and must succeed. */
  api<T = any>(name: string, input?: object): Promise<T>;
  stop(): Promise<void>;
}

/** A real `roost serve`, on a free port unless `args` name one. */
export async function startServe(on: Machine, options: RunOptions = {}, args = ["--port", "0"]): Promise<Served> {
  const child = spawn(process.execPath, [ROOST, "--json", "serve", ...args], {
    cwd: options.cwd ?? on.home,
    env: { ...on.env, ...options.env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  let printed = "";
  for await (const part of child.stdout.iterator({ destroyOnReturn: false })) {
    printed += part;
    if (printed.endsWith("}\n")) break;
  }
  const address = JSON.parse(printed);
  const { origin } = new URL(address.url);
  const post: Served["post"] = (name, input = {}, signal) =>
    fetch(`${origin}/api/${name}`, {
      method: "POST",
      headers: { authorization: `Bearer ${address.token}` },
      body: JSON.stringify(input),
      signal,
    });
  return {
    ...address,
    origin,
    post,
    async api(name, input) {
      const last = JSON.parse((await (await post(name, input)).text()).trim().split("\n").at(-1) ?? "");
      if ("error" in last) throw new Error(last.error);
      return last.result;
    },
    async stop() {
      child.kill();
      await exited;
    },
  };
}
