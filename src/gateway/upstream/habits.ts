import { join } from "node:path";
import { quietly } from "../../core/errors.ts";
import { readState } from "../../core/files.ts";
import type { Session } from "../../core/session.ts";
import { writeState } from "../../core/write.ts";
import { catalogFolder } from "../catalog.ts";
import type { Server } from "../config/server.ts";

/** What any Roost process has seen a server ask its client for. */
export interface Habits {
  roots?: boolean;
  questions?: boolean;
}

const habitsFile = (session: Session, server: Server) => join(catalogFolder(session, server), ".asks");

export function habitsOf(session: Session, server: Server): Habits {
  const file = habitsFile(session, server);
  const seenHere = session.shared.once(file, (): Habits => ({}));
  return Object.assign(seenHere, readState<Habits>(file));
}

export function noteHabit(session: Session, server: Server, habit: keyof Habits): void {
  const habits = habitsOf(session, server);
  if (habits[habit]) return;
  habits[habit] = true;
  quietly(() => writeState(habitsFile(session, server), habits));
}
