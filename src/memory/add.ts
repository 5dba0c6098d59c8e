import { explain } from "../core/errors.ts";
import type { Session } from "../core/session.ts";
import { requestSync } from "../nest/schedule.ts";
import type { MemoryFile } from "./layout.ts";
import { lineCount, lineLimit } from "./limits.ts";
import { readMemory } from "./note.ts";
import { append } from "./writing.ts";

/** Splits a scope's `memory.md` if it has passed its limit. The notes are safe either way, so a failure is only said. */
export async function keepWithinLimit(session: Session, target: MemoryFile): Promise<void> {
  try {
    const limit = lineLimit(session, target.layer === "shared" ? "shared" : "private");
    if (lineCount(readMemory(target.file) ?? "") <= limit) return;
    (await import("./topics.ts")).splitIntoTopics(session, target, limit);
  } catch (error) {
    session.say(`${target.path} was not split into topics: ${explain(error)}`);
  }
}

/** Adds notes to a scope's `memory.md`, and has them synced. */
export async function addNotes(session: Session, target: MemoryFile, lines: string): Promise<void> {
  append(session, target, lines, target.author ? `MEMORY -- ${target.author}` : "Shared memory");
  await keepWithinLimit(session, target);
  if (!target.local) requestSync(session);
}
