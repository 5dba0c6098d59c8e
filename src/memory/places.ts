import { existsSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../core/hash.ts";
import type { Session } from "../core/session.ts";
import { identityOf } from "../nest/identity.ts";
import { localTree, type MemoryFile } from "./layout.ts";

export const localMarks = (session: Session) => join(session.nest, "local-projects");

/** The mark syncs, so that every machine keeps the project's notes to itself. Its name does not give the project's. */
export function localMark(session: Session, project: string): string {
  return join(localMarks(session), digest(project, 24));
}

export function isLocal(session: Session, project: string | undefined): boolean {
  return project !== undefined && existsSync(localMark(session, project));
}

export function rootOf(session: Session, local: boolean | undefined): string {
  return local ? localTree(session) : session.nest;
}

/** A file in this agent's own folder. */
export function ownFile(session: Session, local: boolean | undefined, name = "memory.md"): MemoryFile {
  const author = identityOf(session).address;
  const path = `agents/${author}/${name}`;
  return { path, file: join(rootOf(session, local), path), layer: "private", author, local: local || undefined };
}
