import { useState } from "preact/hooks";
import type { InputOf, ResultOf } from "../../operations.ts";
import { useData } from "../api.ts";
import { counted, figure, languageOf, lastPart, place } from "../format.ts";
import { Button, PAGE_SIZE, Pager, Select } from "../parts/controls.tsx";
import { Empty, Folded, Page, Show, Tabbed, Tag } from "../parts/layout.tsx";
import { Exact, Prose, When } from "../parts/text.tsx";
import { route, setQuery } from "../route.ts";
import { NoteRow, PastNotes } from "./note.tsx";

type Facets = ResultOf<"facets">;

function Filter({ name, label, of = [] }: { name: string; label: string; of?: { name: string; total: number }[] }) {
  const value = route.value.query[name];
  const known = value && !of.some((one) => one.name === value) ? [...of, { name: value, total: 0 }] : of;
  const options = known.map((one): [string, string] => [one.name, `${one.name} (${figure(one.total)})`]);
  return (
    <Select
      label={label}
      value={value}
      options={[["", "All"], ...options]}
      onChange={(next) => setQuery({ [name]: next, from: "" })}
    />
  );
}

function Notes() {
  const { layer, project, agent, from } = route.value.query;
  const offset = Number(from) || 0;
  const facets = useData("facets", {}, "memory").data;
  const filters = { layer, project, agent } as InputOf<"memory list">;
  const list = useData("memory list", { ...filters, offset, limit: PAGE_SIZE }, "memory");
  const none =
    layer || project || agent ? (
      <Empty icon="search" title="No note fits these filters" />
    ) : (
      <Empty
        icon="memory"
        title="No notes yet"
        hint={'Agents save what they learn. To add one yourself: `roost remember "…"`'}
      />
    );
  function turn(next: number): void {
    setQuery({ from: String(next) });
    scrollTo(0, 0);
  }
  return (
    <>
      <div class="filters">
        <Filter name="layer" label="Layer" of={facets?.layers} />
        <Filter name="project" label="Project" of={facets?.projects} />
        <Filter name="agent" label="Agent" of={facets?.agents} />
        {list.data && <span class="quiet total">{counted(list.data.total, "note")}</span>}
      </div>
      <div class="card">
        <Show of={list}>
          {({ notes, total }) => (
            <>
              {total === 0 ? (
                none
              ) : (
                <ul class="rows">
                  {notes.map((note) => (
                    <NoteRow key={note.ref} note={note} />
                  ))}
                </ul>
              )}
              <Pager offset={offset} total={total} onChange={turn} />
            </>
          )}
        </Show>
      </div>
    </>
  );
}

function More({ onClick }: { onClick(): void }) {
  return (
    <div class="pager">
      <Button onClick={onClick}>Show more</Button>
    </div>
  );
}

function History() {
  const [limit, setLimit] = useState(PAGE_SIZE);
  const history = useData("memory history", { limit }, "memory");
  const none = (
    <Empty
      icon="memory"
      title="No history yet"
      hint="Notes that are edited, replaced, forgotten or lost can be restored here."
    />
  );
  return (
    <div class="card">
      <Show of={history}>
        {({ notes, total }) => (
          <>
            {total === 0 ? none : <PastNotes notes={notes} />}
            {total > notes.length && <More onClick={() => setLimit(limit + PAGE_SIZE)} />}
          </>
        )}
      </Show>
    </div>
  );
}

/** Stands for no project in the address, where nothing at all means this one. */
const NO_PROJECT = "global";

function ContextOf({ facets }: { facets: Facets }) {
  const { readers } = facets;
  const here = place.value?.project;
  const { agent = readers[0] ?? "", project = here ?? NO_PROJECT } = route.value.query;
  const context = useData("context", { agent, project: project === NO_PROJECT ? "" : project }, "memory");
  const projects = new Set([NO_PROJECT, ...(here ? [here] : []), ...facets.projects.map(({ name }) => name)]);
  const leftOut = context.data?.leftOut.reduce((sum, { notes }) => sum + notes, 0);
  return (
    <>
      <div class="filters">
        <Select
          label="Agent"
          value={agent}
          options={readers.map((one) => [one, one])}
          onChange={(agent) => setQuery({ agent })}
        />
        <Select
          label="Project"
          value={project}
          options={[...projects].map((one) => [one, one === NO_PROJECT ? "Outside any project" : one])}
          onChange={(project) => setQuery({ project })}
        />
        {context.data && (
          <span class="quiet total">
            About {counted(context.data.tokens, "token")} · {counted(context.data.notes.length, "note")}
            {leftOut ? ", and more by search" : ""}
          </span>
        )}
      </div>
      <div class="card stack">
        <p class="quiet">
          Word for word, what this agent is told when a session starts in{" "}
          {project === NO_PROJECT ? "no project" : lastPart(project)}.
        </p>
        <Show of={context}>{({ text }) => <Exact label="Context" text={text} />}</Show>
      </div>
    </>
  );
}

function Context() {
  return <Show of={useData("facets", {}, "memory", "state")}>{(facets) => <ContextOf facets={facets} />}</Show>;
}

function Thread({ messages }: { messages: ResultOf<"mail thread">["threads"][number] }) {
  const [first] = messages;
  if (!first) return null;
  const summary = (
    <>
      <div class="grow">
        <strong lang={languageOf(first.subject)}>{first.subject || "No subject"}</strong>
        <div class="meta">
          {first.type !== "message" && <Tag>{first.type}</Tag>}
          {first.from} to {first.to} · {counted(messages.length, "message")}
        </div>
      </div>
      <span class="quiet small">
        <When time={messages.at(-1)?.sent} />
      </span>
    </>
  );
  return (
    <Folded summary={summary}>
      <div class="stack tight">
        {messages.map(({ ref, from, sent, body }) => (
          <div key={ref} class="inset">
            <div class="meta">
              <strong>{from}</strong> <When time={sent} />
            </div>
            <Prose text={body} />
          </div>
        ))}
      </div>
    </Folded>
  );
}

function Mail() {
  const [limit, setLimit] = useState(PAGE_SIZE);
  const mail = useData("mail thread", { limit }, "memory");
  const none = (
    <Empty icon="mail" title="No mail yet" hint="Agents write to each other here, across tools and machines." />
  );
  return (
    <div class="card">
      <Show of={mail}>
        {({ threads }) => (
          <>
            {threads.length === 0 ? (
              none
            ) : (
              <ul class="rows">
                {threads.map((messages) => (
                  <Thread key={messages[0]?.ref} messages={messages} />
                ))}
              </ul>
            )}
            {threads.length === limit && <More onClick={() => setLimit(limit + PAGE_SIZE)} />}
          </>
        )}
      </Show>
    </div>
  );
}

export function Memory() {
  return (
    <Page title="Memory" about="What your agents know">
      <Tabbed page="memory" tabs={{ Notes: <Notes />, History: <History />, Context: <Context />, Mail: <Mail /> }} />
    </Page>
  );
}
