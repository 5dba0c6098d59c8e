import { RoostError } from "../core/errors.ts";
import type { Session } from "../core/session.ts";

interface Decision {
  question: string;
  detail?: string;
  /** What the person would type to be asked this. */
  command: string;
}

/** The person's own answer, which `--yes` cannot give. Fails where they cannot be asked. */
export async function personSays(session: Session, { question, detail, command }: Decision): Promise<boolean> {
  const answer = await session.person.confirm(question, detail);
  if (answer !== undefined) return answer;
  const cure = `Ask them to run \`${command}\` in their own terminal, or to open \`roost serve\`. No flag answers for them.`;
  throw new RoostError("needs-person", "Only the person can decide this, and they cannot be asked from here.", cure);
}

/** Returns only if they say yes. */
export async function personAgrees(session: Session, decision: Decision): Promise<void> {
  if (!(await personSays(session, decision))) throw new RoostError("declined", "The answer was no. Nothing changed.");
}
