import picomatch from "picomatch/posix";
import type { Server } from "./server.ts";

/** Tool names may hold slashes and dots, which mean nothing to a glob here. */
export function matches(patterns: string[], tool: string): boolean {
  const flat = (text: string) => text.replaceAll("/", "\u2215");
  const isMatch = (glob: string) =>
    picomatch.isMatch(flat(tool), flat(glob), { dot: true, nocase: true, nonegate: true });
  const hit = (glob: string) => glob === "*" || glob === tool || (glob !== "" && isMatch(glob));
  return patterns.some((glob) => !glob.startsWith("!") && hit(glob)) && !excludes(patterns, tool);
}

function excludes(patterns: string[], tool: string): boolean {
  return patterns.some((glob) => glob.startsWith("!") && matches([glob.slice(1)], tool));
}

export function isAllowed({ policy }: Server, tool: string): boolean {
  return !matches(policy.deny, tool) && policy.allow.every((list) => matches(list, tool));
}

export function isEager(server: Server, tool: string): boolean {
  return matches(server.policy.eager, tool) && isAllowed(server, tool);
}

export function needsConfirm({ policy }: Server, tool: string): boolean {
  return matches(policy.confirm, tool);
}

/** The entry's `readOnly` overrides the server's own hint, either way. */
export function isReadOnly(
  { policy }: Server,
  tool: { name: string; annotations?: { readOnlyHint?: boolean } },
): boolean {
  if (excludes(policy.readOnly, tool.name)) return false;
  return matches(policy.readOnly, tool.name) || tool.annotations?.readOnlyHint === true;
}
