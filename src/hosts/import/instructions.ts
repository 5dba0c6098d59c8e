import { basename, join } from "node:path";
import { estimateTokenCount } from "tokenx";
import { errorCode } from "../../core/errors.ts";
import { isInside, readText } from "../../core/files.ts";
import { digest } from "../../core/hash.ts";
import { findSecrets } from "../../core/secret-scan.ts";
import { agree, type Session } from "../../core/session.ts";
import { count, indent } from "../../core/text.ts";
import { addRule, listRules } from "../../memory/rules.ts";
import { splitBlocks, splitNotes } from "../../nest/notes.ts";
import { requestSync } from "../../nest/schedule.ts";
import { rewrite } from "../../nest/swap.ts";
import { ensureWritable } from "../../nest/writable.ts";
import { realPath } from "../edits/paths.ts";
import { detectHosts } from "../list.ts";
import { layoutOf, readHostsState } from "../state.ts";
import { filesAt } from "./files.ts";
import { type Item, type Job, namesOf, type Origin, orReport } from "./job.ts";

/** Blocks that Roost or another program keeps up to date. */
const MANAGED = /<!-- (roost|nestwork|hivequeen):begin -->[\s\S]*?<!-- \1:end -->/;

/** The person's own stretches of a file, as they stand in it. */
function ownParts(text: string): string[] {
  return text.split(MANAGED).filter((part, at) => at % 2 === 0 && part.trim());
}

function obstacleIn(text: string): string | undefined {
  if (findSecrets(text).length > 0) return "it holds a secret, which must not be synced";
  if (/^@\S+\s*$/m.test(text)) return "it includes other files with @, which only its host follows";
  const scope = /^---\r?\n[\s\S]*?^(paths|globs|applyTo|trigger):(?! *always_on)[\s\S]*?^---/m.exec(text);
  return scope?.index === 0 ? "it applies only to some files or tasks" : undefined;
}

/** A plain list joins the rules item by item. Anything with more structure, or too long for that, stays one text. */
function addAsRules(session: Session, file: string, text: string): string {
  const known = new Set(listRules(session).map((rule) => rule.text));
  const fresh = splitNotes(text)
    .map((note) => note.text)
    .filter((rule) => !known.has(rule));
  if (fresh.length === 0) return "the rules say this already";
  const kinds = splitBlocks(text).map(({ kind }) => kind);
  const isPlain =
    !kinds.includes("code") && kinds.lastIndexOf("heading") <= 0 && !fresh.some((rule) => /[:：]$/.test(rule));
  try {
    if (isPlain) {
      addRule(session, fresh.join("\n"), { dryRun: true });
      for (const rule of fresh) addRule(session, rule);
      return `${count(fresh.length, "rule")} in queen/agent-rules.md`;
    }
  } catch (error) {
    if (!errorCode(error)) throw error;
  }
  const path = join("queen", "rules", `${basename(file, ".md").toLowerCase()}-${digest(text, 6)}.md`);
  ensureWritable(session);
  rewrite(session, join(session.nest, path), () => `${text}\n`);
  requestSync(session);
  return `now ${path}`;
}

/** A host that reads this file and would not get the rules from Roost at its start. */
function dependentOn({ session, origins, report }: Job, file: string): string | undefined {
  const { hosts } = readHostsState(session);
  return detectHosts(session).find((host) => {
    const connection = hosts[host.name];
    const { ownInstructions = [] } = layoutOf(session, host, connection);
    const toBeConnected = report.dryRun && origins.some((origin) => origin.host === host);
    const getsRules = connection ? connection.parts.includes("memory") && !connection.needsPointer : toBeConnected;
    return !getsRules && ownInstructions.some((path) => isInside(realPath(path), file));
  })?.title;
}

/** Global instructions become rules for every host, if the person agrees, and then leave their file. */
export async function importInstructions(job: Job): Promise<void> {
  const { session, report } = job;
  const files = new Map<string, Origin[]>();
  for (const origin of job.origins) {
    for (const file of (origin.layout.ownInstructions ?? []).flatMap((path) => filesAt(path, /\.md$/i)).map(realPath)) {
      if (!isInside(realPath(session.home), file)) files.set(file, [...(files.get(file) ?? []), origin]);
    }
  }
  for (const [file, origins] of files) {
    const tell = (outcome: Item["outcome"], detail: string) =>
      report.items.push({ kind: "instructions", name: file, hosts: namesOf(origins), outcome, detail });
    const parts = ownParts(orReport(job, file, () => readText(file)) ?? "");
    const text = parts
      .map((part) => part.trim())
      .join("\n\n")
      .replaceAll("\r\n", "\n");
    if (splitNotes(text).length === 0) continue;
    const obstacle = obstacleIn(text);
    const question = `Make these rules for all your agents, at about ${estimateTokenCount(text)} tokens a session?`;
    if (obstacle) tell("stays", obstacle);
    else if (!report.dryRun && !(await agree(session, question, `${file}:\n${indent(text)}`))) {
      tell("stays", "it becomes rules only if you agree; add --yes");
    } else {
      const where = report.dryRun ? "if you agree" : orReport(job, file, () => addAsRules(session, file, text));
      const dependent = dependentOn(job, file);
      if (!where) continue;
      tell(dependent ? "copied" : "moved", dependent ? `${where}; ${dependent} still needs the file` : where);
      for (const { edits } of dependent ? [] : origins)
        edits.push(...parts.map((was) => ({ kind: "taken-text" as const, file, was })));
    }
  }
}
