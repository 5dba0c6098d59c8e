import { isInside } from "../core/files.ts";
import type { Session } from "../core/session.ts";
import { identityOf } from "../nest/identity.ts";
import { requestSync } from "../nest/schedule.ts";
import { checkWritable } from "../nest/writable.ts";
import { keepWithinLimit } from "./add.ts";
import { ownFile } from "./places.ts";
import { refreshIndex } from "./topics.ts";

/** Keeps an agent's folder in the format after its file tools have written. False if they wrote elsewhere. */
export async function afterOwnEdit(session: Session, writes: string[]): Promise<boolean> {
  if (!writes.some((path) => isInside(identityOf(session).folder, path))) return false;
  checkWritable(session);
  const own = ownFile(session, false);
  await keepWithinLimit(session, own);
  refreshIndex(session, own.file);
  requestSync(session);
  return true;
}
