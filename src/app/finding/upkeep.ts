import * as z from "zod";
import { defineAction } from "../../core/action.ts";
import { formatDiagnostic, messageOf, RoostError } from "../../core/errors.ts";
import type { Finding } from "../../core/report.ts";
import type { Session } from "../../core/session.ts";
import { embed, getsPrivate } from "../../search/embeddings/endpoint.ts";
import { Vectors } from "../../search/embeddings/vectors.ts";
import { indexFile, keeperOf } from "../../search/keeper.ts";
import { KINDS } from "../../search/source.ts";
import { endpointOf } from "./settings.ts";
import { sources } from "./sources.ts";

/** Brings the index up to date and checks it whole. A damaged one is built again on the way. */
async function inspect(session: Session) {
  const keeper = keeperOf(session, sources);
  const { driver, counts } = await keeper.use(session, ({ store, corpus }) => {
    store.check();
    const counts = Object.fromEntries(KINDS.map((kind, at) => [kind, corpus.counts[at] ?? 0]));
    return { driver: store.db.driver.name, counts };
  });
  return { file: indexFile(session), driver, counts, inMemory: keeper.inMemory?.cause, problems: keeper.problems };
}

type Inspected = Awaited<ReturnType<typeof inspect>>;

function summaryOf({ counts, driver }: Inspected): string {
  return `${KINDS.map((kind) => `${kind} ${counts[kind]}`).join(", ")}; FTS5 through ${driver}`;
}

function faultsOf({ file, inMemory, problems }: Inspected): Finding[] {
  const fault = (message: string, cure?: string): Finding => ({ subject: "index", state: "fault", message, cure });
  const unsaved = `${file} cannot be written (${inMemory}), so each process builds its own in memory.`;
  return [
    ...(inMemory ? [fault(unsaved, "Free some space, or make that folder writable.")] : []),
    ...problems.map(({ cure, ...problem }) => fault(`Not searched: ${formatDiagnostic(problem)}`, cure)),
  ];
}

const failing = (subject: string) => (error: unknown) => {
  const cure = error instanceof RoostError ? error.cure : undefined;
  return [{ subject, state: "fault" as const, message: messageOf(error), cure }];
};

async function embeddingFindings(session: Session): Promise<Finding[]> {
  const endpoint = await endpointOf(session);
  if (!endpoint) return [];
  const [vector] = await embed(["test"], endpoint, AbortSignal.timeout(20_000));
  const scope = getsPrivate(endpoint) ? "" : '; tools and skills only, without "sendPrivate": true in search.json';
  return [{ subject: "embeddings", state: "ok", message: `${endpoint.model}, ${vector?.length} dimensions${scope}` }];
}

export async function searchFindings(session: Session): Promise<Finding[]> {
  const index = await inspect(session).then(
    (found): Finding[] => [{ subject: "index", state: "ok", message: summaryOf(found) }, ...faultsOf(found)],
    failing("index"),
  );
  return [...index, ...(await embeddingFindings(session).catch(failing("embeddings")))];
}

export const index = defineAction({
  name: "index",
  description: "Bring the search index up to date now, with its embeddings. Search does this by itself.",
  input: z.object({ rebuild: z.boolean().default(false).describe("start from nothing") }),
  examples: ["roost index", "roost index --rebuild"],
  async run({ rebuild }, session) {
    const keeper = keeperOf(session, sources);
    const endpoint = await endpointOf(session);
    if (rebuild) await keeper.discard(session);
    const found = await inspect(session);
    if (endpoint) {
      session.say(`Embedding with ${endpoint.model}. What is done is kept if you stop.`);
      const vectors = await keeper.use(session, (view) => new Vectors(view, endpoint));
      await vectors.fill(session.signal ?? new AbortController().signal);
    }
    return found;
  },
  text: (found) =>
    [summaryOf(found), ...faultsOf(found).map(({ message, cure }) => `${message} ${cure ?? ""}`)].join("\n"),
  failed: (found) => faultsOf(found).length > 0,
});
