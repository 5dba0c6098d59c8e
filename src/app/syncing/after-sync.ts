import { explain } from "../../core/errors.ts";
import type { Session } from "../../core/session.ts";
import { type Repo, withRepo } from "../../nest/repo.ts";

/** Tells every feature that a sync has changed the nest. One that fails does not stop the rest. */
export async function afterSync(session: Session): Promise<void> {
  const { features } = await import("../features.ts");
  for (const step of ["afterSync", "afterChange"] as const) {
    for (const feature of features) await feature[step]?.(session).catch((error) => session.say(explain(error)));
  }
}

/** Runs a command's own sync. Files may have arrived even if it then fails. */
export async function inForeground<T>(session: Session, work: (repo: Repo) => Promise<T>): Promise<T> {
  let used: Repo | undefined;
  try {
    return await withRepo(session, "foreground", (repo) => {
      used = repo;
      return work(repo);
    });
  } finally {
    if (used?.arrived) await afterSync(session);
  }
}
