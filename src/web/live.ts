import { join } from "node:path";
import { watch } from "chokidar";
import { quietly } from "../core/errors.ts";
import { isInside, slashed } from "../core/files.ts";
import type { Session } from "../core/session.ts";
import { workspaceOf } from "../nest/project.ts";
import { knownPlans } from "../workflow/plans/approval.ts";

const TOPICS = ["memory", "skills", "calls", "state"] as const;
export type Topic = (typeof TOPICS)[number];
type Listener = (changed: Topic[]) => void;

/** Over paths from Roost's folder; the first match holds. What a mere read writes, such as the index, has no topic. */
const PLACES: [RegExp, Topic | undefined][] = [
  [/^nest\/\.git(\/roost(\/state\.json)?)?$/, "state"],
  [/(^|\/)(\.git|node_modules)(\/|$)|\.lock$/, undefined],
  [/^(local|nest\/(agents|shared|queen|projects|workflow))(\/|$)/, "memory"],
  [/^nest\/(skills|plugins|knowledge)(\/|$)/, "skills"],
  [/^(logs(\/mcp(\/|$)|$)|mcp-activity\.json$)/, "calls"],
  [/^mcp(\/[^/]+(\/\.catalog)?)?$/, "state"],
  [/^(nest|trust|workflow|hosts)(\/|$)|^(mcp_config|distillation|secrets|hosts)\.json$|^$/, "state"],
];

const GATHER_MS = 100;

function topicOf(session: Session, path: string): Topic | undefined {
  if (!isInside(session.home, path)) return "state";
  const inHome = slashed(session.home, path);
  return PLACES.find(([pattern]) => pattern.test(inHome))?.[1];
}

function startWatching(session: Session): Set<Listener> {
  const listeners = new Set<Listener>();
  const changed = new Set<Topic>();
  const projects = new Set<string>();
  const watcher = watch(session.home, {
    ignoreInitial: true,
    followSymlinks: false,
    ignored: (path) => !topicOf(session, path),
  });

  function note(topic: Topic | undefined): void {
    if (!topic) return;
    if (changed.size === 0) setTimeout(announce, GATHER_MS);
    changed.add(topic);
  }
  function followProjects(): void {
    for (const folder of [workspaceOf(session), ...knownPlans(session).map(({ workspace }) => workspace)]) {
      if (folder && !projects.has(folder) && projects.add(folder)) watcher.add(join(folder, ".roost"));
    }
  }
  function announce(): void {
    const topics = [...changed];
    changed.clear();
    for (const listener of listeners) listener(topics);
    // The review page reads the same files, and shows any fault.
    if (topics.includes("state")) quietly(followProjects);
  }

  watcher.on("all", (_, path) => note(topicOf(session, path)));
  // What changed during the first scan raised no event.
  watcher.once("ready", () => TOPICS.forEach(note));
  watcher.on("error", () => {}).once("error", (error) => session.say(`The page may miss some changes: ${error}`));
  session.shared.defer(() => watcher.close());
  return listeners;
}

/** Nothing is watched until a page is opened. A page that returns may have missed anything, and is told so. */
export function followChanges(session: Session, listener: Listener): () => void {
  const listeners = session.shared.once(followChanges, () => startWatching(session));
  listeners.add(listener);
  listener([...TOPICS]);
  return () => listeners.delete(listener);
}
