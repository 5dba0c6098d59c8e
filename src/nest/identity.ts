import { hostname } from "node:os";
import { join } from "node:path";
import { RoostError } from "../core/errors.ts";
import { readState } from "../core/files.ts";
import type { Session } from "../core/session.ts";

/** Chosen once and kept outside the nest, since hostnames change and repeat. */
export interface StoredIdentity {
  machine?: string;
  /** The name has not been checked against a remote's machines yet. */
  provisional?: boolean;
  /** Agent ids by host, where they differ from the host's name. */
  agents?: Record<string, string>;
}

export interface Identity {
  machine: string;
  agent: string;
  /** `<machine>/<agent>`, as mail and authorship spell it. */
  address: string;
  /** This agent's own folder in the nest. */
  folder: string;
}

export function identityFile(session: Session): string {
  return join(session.home, "identity.json");
}

export function defaultMachineName(): string {
  return (hostname().split(".")[0] ?? "").toLowerCase().replace(/[^\p{L}\p{N}_-]+/gu, "-") || "machine";
}

export function checkedName(name: string, variable: string): string {
  if (/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u.test(name)) return name;
  const cure = `Set ${variable} to at most 64 letters, digits, dots, hyphens and underscores.`;
  throw new RoostError("bad-name", `${JSON.stringify(name)} cannot name a folder in the nest.`, cure);
}

export function identityOf(session: Session): Identity {
  const { env, host = "cli" } = session;
  const stored = readState<StoredIdentity>(identityFile(session));
  const machine = checkedName(env.ROOST_HOST || stored?.machine || defaultMachineName(), "ROOST_HOST");
  const agent = checkedName(env.ROOST_AGENT || stored?.agents?.[host] || host, "ROOST_AGENT");
  return { machine, agent, address: `${machine}/${agent}`, folder: join(session.nest, "agents", machine, agent) };
}
