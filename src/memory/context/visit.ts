// A visit is one session of an agent, as the hooks and the MCP server both see it. They are separate processes, so what
// the agent has been told is kept in a file.

import { appendFileSync, mkdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { quietly } from "../../core/errors.ts";
import { ifPresent, listFolder, readState, removeOlder, stampOf } from "../../core/files.ts";
import type { Session } from "../../core/session.ts";
import { arrivalsFile } from "../../nest/layout.ts";
import { cacheFile, safeName } from "../cache.ts";

export interface Visit {
  agent: string;
  project?: string;
  started: number;
  /** The processes above its hook, one of which is the host. */
  parents?: number[];
  /** The stamp of the arrivals file when the agent was last brought up to date. */
  arrivals?: string;
  /** What was in the nest for it then. */
  known: string[];
}

const KEPT_MS = 7 * 24 * 3600 * 1000;
/** More than any count that matters. */
const REMINDED = 1000;

const folderOf = (session: Session) => cacheFile(session, "visits");
const modified = (file: string) => ifPresent(() => statSync(file))?.mtimeMs ?? 0;

export function visitFile(session: Session, sessionId: string): string {
  return join(folderOf(session), `${safeName(sessionId)}.json`);
}

export function readVisit(file: string): Visit | undefined {
  const visit = readState<Visit>(file);
  return Array.isArray(visit?.known) ? visit : undefined;
}

export function arrivalsOf(session: Session): string | undefined {
  return stampOf(arrivalsFile(session));
}

/** Hosts run a hook through a shell. macOS's makes way for the command; Linux's may stay, and /proc names its parent. */
export function parentsOfHook(): number[] {
  try {
    return [process.ppid, Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${process.ppid}/status`, "utf8"))?.[1])];
  } catch {
    return [process.ppid];
  }
}

/** Marks the visit as the one that is acting now. */
export function touchVisit(file: string): void {
  quietly(() => utimesSync(file, new Date(), new Date()));
}

/**
 * An MCP server is not told its session's id. Of its agent's visits to the project, it takes the one that acted last,
 * among those of its own host process if there are any.
 */
export function activeVisit(session: Session, agent: string, project: string | undefined): string | undefined {
  const visits = listFolder(folderOf(session)).flatMap(({ name }) => {
    const file = join(folderOf(session), name);
    const visit = name.endsWith(".json") ? readVisit(file) : undefined;
    if (visit?.agent !== agent || visit.project !== project) return [];
    return { file, at: modified(file), sibling: Number(visit.parents?.includes(process.ppid) ?? false) };
  });
  return visits.sort((a, b) => b.sibling - a.sibling || b.at - a.at)[0]?.file;
}

export function sweepVisits(session: Session): void {
  removeOlder(folderOf(session), KEPT_MS);
}

/** A tally of the session's edits: a byte for each, which costs a hook one append. */
export class Edits {
  readonly #file: string;
  readonly #folder: string;

  constructor(session: Session, sessionId: string) {
    this.#folder = folderOf(session);
    this.#file = `${visitFile(session, sessionId)}.edits`;
  }

  /** How many the agent has not been reminded of. */
  get waiting(): number {
    const size = statSync(this.#file, { throwIfNoEntry: false })?.size ?? 0;
    return size < REMINDED ? size : 0;
  }

  get since(): number {
    return statSync(this.#file).birthtimeMs || modified(this.#file);
  }

  add(bytes = 1): void {
    mkdirSync(this.#folder, { recursive: true });
    appendFileSync(this.#file, ".".repeat(bytes));
  }

  settle(): void {
    this.add(REMINDED);
  }
}
