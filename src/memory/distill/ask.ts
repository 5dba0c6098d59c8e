import { errorCode, explain } from "../../core/errors.ts";
import type { Session } from "../../core/session.ts";
import { inline, quoted } from "../quoting.ts";
import { acceptItems, rejectItems } from "./decide.ts";
import { type Item, readProposal } from "./proposal.ts";
import { acceptSummary, draftSummary, rejectSummary } from "./summary.ts";

/** From this many items without a flag, the person is offered them all at once. */
const MANY = 6;

export interface Answers {
  /** False where the person cannot be reached. */
  asked: boolean;
  accepted: number;
  rejected: number;
  summary?: "accepted" | "rejected";
}

export function showItem({ id, text, project, key, pin, sources, flags }: Item): string {
  const authors = [...new Set(sources.map(({ author }) => author))].join(" ");
  const tags = [project ?? "global", key && `key ${key}`, pin && "pinned", `from ${authors}`, sources[0]?.date];
  const notes = flags.map(({ kind, reason, by }) => `! ${kind}${by ? ` (${by})` : ""}: ${reason}`);
  return [`${id} [${inline(tags.filter(Boolean).join(", "), 400)}]`, quoted(text), ...notes].join("\n");
}

/** The text to keep, null to reject, or undefined where there is no answer. */
async function decision(session: Session, question: string, shown: string, text: string, mustEdit = false) {
  const { person } = session;
  const accepted = mustEdit ? false : await person.confirm(question, `\n${shown}`);
  if (accepted !== false) return accepted && text;
  const edits = await person.confirm("Edit it? No rejects it for good.", mustEdit ? `\n${shown}` : undefined);
  if (!edits) return edits === false ? null : undefined;
  return (await person.type("The new text", { initial: text }))?.trim() || undefined;
}

async function askAbout(session: Session, item: Item, answers: Answers): Promise<boolean> {
  const mustEdit = item.flags.some(({ kind }) => kind === "secret");
  const text = await decision(session, "Add it to shared memory?", showItem(item), item.text, mustEdit);
  if (text === undefined) return false;
  answers.asked = true;
  try {
    if (text === null) rejectItems(session, [item.id]);
    else await acceptItems(session, [{ id: item.id, text }]);
    answers[text === null ? "rejected" : "accepted"]++;
  } catch (error) {
    if (!["secret", "stale-item", "no-such-item"].includes(errorCode(error) ?? "")) throw error;
    session.say(explain(error));
  }
  return true;
}

/** Takes the person through the stored proposal. Each answer is saved at once, so they can stop at any point. */
export async function askPerson(session: Session): Promise<Answers> {
  const answers: Answers = { asked: false, accepted: 0, rejected: 0 };
  const sound = readProposal(session).items.filter(({ flags }) => flags.length === 0);
  if (sound.length >= MANY) {
    const question = `Add all these ${sound.length} items, which have no flag? No goes through them one by one.`;
    const all = await session.person.confirm(question, sound.map(showItem).join("\n"));
    if (all === undefined) return answers;
    answers.asked = true;
    const choices = all ? sound.map(({ id }) => ({ id })) : [];
    if (all) answers.accepted = (await acceptItems(session, choices)).length;
  }
  for (const item of readProposal(session).items) if (!(await askAbout(session, item, answers))) return answers;

  const draft = draftSummary(session);
  const shown = draft?.replace(/ ?<!-- roost .*-->/g, "") ?? "";
  const text =
    draft && (await decision(session, "Make this shared/resident.md, which every session gets?", shown, draft));
  if (!draft || text === undefined) return answers;
  if (text === null) rejectSummary(session, draft);
  else acceptSummary(session, text);
  return { ...answers, asked: true, summary: text === null ? "rejected" : "accepted" };
}
