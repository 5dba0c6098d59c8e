import { stampOf } from "../core/files.ts";
import type { Session } from "../core/session.ts";
import { projectOf } from "../nest/project.ts";
import type { Doc, Found, Reader, Source } from "../search/source.ts";
import { counts } from "./catalog.ts";
import { isContextScrap } from "./context/frame.ts";
import { LAYERS, MARKS_FILE, memoryFiles, memoryRoots } from "./layout.ts";
import type { Judged, Ledger } from "./ledger.ts";
import { mailSource } from "./mail/source.ts";
import { dateIn, distilledBy, isAbout, type Note, notesIn, projectName, readMemory, underTag } from "./note.ts";
import { inline } from "./quoting.ts";
import { ledgerOf, viewOf } from "./view.ts";

const OTHER_PROJECT = 0.4;
/** Outside any project, none is the other. */
const ANY_PROJECT = 0.8;
const OUTRANKED = 0.5;
/** Enough to break a tie, and no more. */
const PER_LAYER = 0.01;
const HIT_CHARS = [400, 240, 160];

type Facts = Judged & Pick<Note, "author" | "sources" | "over"> & { under?: string };
const factsOf = ({ data }: Found) => data as Facts;

function docOf({ id, text, heading, date, layer, author, project, key, at, revised, sources, over }: Note): Doc {
  const data: Facts = {
    id,
    at,
    layer,
    author,
    project,
    key,
    revised,
    sources,
    over: sources && over,
    under: underTag({ heading }),
  };
  const dated = dateIn(heading) !== undefined;
  return {
    ref: `memory:${id}`,
    name: key,
    text,
    heading: [heading, project && projectName(project)].filter(Boolean).join(" ") || undefined,
    date,
    // Elsewhere, notes that follow each other are seldom about one thing.
    passage: dated ? heading : undefined,
    data,
  };
}

const judges = new WeakMap<object, { project?: string; ledger: Ledger }>();

function judgeOf(session: Session, asOf: object) {
  const known = judges.get(asOf);
  if (known) return known;
  const project = projectOf(session)?.id;
  const judge = { project, ledger: ledgerOf(viewOf(session, project)) };
  judges.set(asOf, judge);
  return judge;
}

function weigh(found: Found[], session: Session, asOf: object): number[] {
  const { project, ledger } = judgeOf(session, asOf);
  const judged = found.map((one) => ({ facts: factsOf(one), text: one.text, state: ledger.stateOf(factsOf(one)) }));
  // A note is one hit, though it may lie in two files, and a distilled note stands for its sources.
  const isDistilled = distilledBy(judged.filter(counts).map(({ facts }) => facts));
  const given = new Set<string>();
  return judged.map(({ facts, text, state }) => {
    const copy = `${facts.layer} ${facts.id}`;
    if (!counts({ state }) || given.has(copy) || isDistilled({ ...facts, text })) return 0;
    given.add(copy);
    const elsewhere = facts.project && !isAbout(facts, project);
    const place = elsewhere ? (project ? OTHER_PROJECT : ANY_PROJECT) : 1;
    const layer = 1 + PER_LAYER * (LAYERS.indexOf("private") - LAYERS.indexOf(facts.layer));
    return place * layer * (state === "outranked" ? OUTRANKED : 1);
  });
}

const memorySource: Source = {
  kind: "memory",
  roots: memoryRoots,
  units: (session) =>
    memoryFiles(session)
      .filter(({ path }) => !path.endsWith(`/${MARKS_FILE}`))
      .map((source) => ({
        id: source.file,
        stamp: stampOf(source.file) ?? "",
        load: () =>
          notesIn(source, readMemory(source.file) ?? "")
            .filter((note) => !note.forgets && !isContextScrap(note.text))
            .map(docOf),
      })),
  weigh,
  describe(found, rank) {
    const { layer, author, project, under } = factsOf(found);
    const tags = [project ? projectName(project) : "global", layer === "private" ? author : layer, found.date, under];
    return `[${inline(tags.filter(Boolean).join(", "), 160)}] ${inline(found.text, HIT_CHARS[rank] ?? HIT_CHARS.at(-1))}`;
  },
};

export const sources: Source[] = [memorySource, mailSource];

export const readers: Record<string, Reader> = {
  memory: async (id, session) => (await import("./showing.ts")).readNote(session, id),
  mail: async (id, session) => (await import("./mail/reading.ts")).readMessage(session, id),
  context: async (_, session) => (await import("./context/deliver.ts")).currentContext(session).text,
};
