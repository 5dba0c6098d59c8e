import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

function processTable(): { pid: number; parent: number; kilobytes: number; zombie: boolean }[] {
  const lines = execFileSync("ps", ["-axo", "pid=,ppid=,rss=,stat="], { encoding: "utf8" }).trim().split("\n");
  return lines.map((line) => {
    const [pid, parent, kilobytes, state] = line.trim().split(/\s+/);
    return { pid: Number(pid), parent: Number(parent), kilobytes: Number(kilobytes), zombie: !!state?.startsWith("Z") };
  });
}

/** A process and all below it, with their resident memory. */
export function treeOf(root: number): { pid: number; kilobytes: number }[] {
  const table = processTable();
  const tree = table.filter(({ pid }) => pid === root);
  for (const { pid } of tree) tree.push(...table.filter(({ parent }) => parent === pid));
  return tree;
}

/** A dead process that nobody has reaped, as in a container with no init, is not running. */
export function isRunning(pid: number): boolean {
  if (process.platform !== "win32") return processTable().some((row) => row.pid === pid && !row.zombie);
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
