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

export function showSummary(draft: string): string {
  return draft
    .replace(/^<!-- roost .*-->\n| <!-- roost .*-->/gm, "")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

const [REJECT, EDIT, LATER] = ["Reject it", "Edit it", "Decide later"];

/** The text to keep, or one of the other outcomes. `stop` is where the person gave no answer. */
type Decision = { text: string } | "reject" | "later" | "stop";

/** A rejection lasts, so it has to be chosen: a no is also what a closed terminal or a headless host says. */
async function decision(
  session: Session,
  question: string,
  shown: string,
  text: string,
  mustEdit = false,
): Promise<Decision> {
  const { person } = session;
  const accepted = mustEdit ? false : await person.confirm(question, `\n${shown}`);
  if (accepted !== false) return accepted ? { text } : "stop";
  const choice = await person.choose({ question: mustEdit ? shown : "What then?", options: [REJECT, EDIT, LATER] });
  if (choice === undefined) return "stop";
  if (choice === REJECT) return "reject";
  const edited = choice === EDIT && (await person.type("The new text", { initial: text }))?.trim();
  return edited ? { text: edited } : "later";
}

async function askAbout(session: Session, item: Item, answers: Answers): Promise<boolean> {
  const mustEdit = item.flags.some(({ kind }) => kind === "secret");
  const answer = await decision(session, "Add it to shared memory?", showItem(item), item.text, mustEdit);
  if (answer === "stop") return false;
  answers.asked = true;
  if (answer === "later") return true;
  try {
    if (answer === "reject") rejectItems(session, [item.id]);
    else await acceptItems(session, [{ id: item.id, text: answer.text }]);
    answers[answer === "reject" ? "rejected" : "accepted"]++;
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
    answers.asked = all;
    const choices = sound.map(({ id }) => ({ id }));
    if (all) answers.accepted = (await acceptItems(session, choices)).length;
  }
  for (const item of readProposal(session).items) if (!(await askAbout(session, item, answers))) return answers;

  const draft = draftSummary(session);
  if (!draft) return answers;
  const question = "Make this shared/resident.md, which every session gets?";
  const answer = await decision(session, question, showSummary(draft), draft);
  if (answer === "stop" || answer === "later") return answers;
  if (answer === "reject") rejectSummary(session, draft);
  else acceptSummary(session, answer.text);
  return { ...answers, asked: true, summary: answer === "reject" ? "rejected" : "accepted" };
}
