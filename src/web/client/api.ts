import { useEffect, useState } from "preact/hooks";
import { stringifyExact } from "../../core/exact-json.ts";
import type { Asked, Line } from "../api.ts";
import type { Topic } from "../live.ts";
import type { InputOf, OperationName, ResultOf } from "../operations.ts";
import { Store } from "./store.ts";

export interface Toast {
  text: string;
  /** It stays until the action ends. A model may take minutes. */
  working?: boolean;
  failed?: boolean;
  undo?(): unknown;
}

export const connection = new Store<"live" | "lost" | "locked">("live");
export const questions = new Store<(Asked & { answer(yes: boolean): void })[]>([]);
export const toast = new Store<Toast | undefined>(undefined);
const changes = new Store<Topic[]>([]);

const RETRY_MS = 1000;

/** The token is in this origin's storage and not in a cookie, which every other port of this machine would be sent. */
export async function takeToken(): Promise<void> {
  const given = new URLSearchParams(location.hash.slice(1));
  let token = given.get("token");
  if (!token && !given.has("ticket")) return;
  history.replaceState(null, "", "#/");
  token ??= (await (await send("/ticket", { method: "POST" }, given.get("ticket"))).json()).token;
  if (token) localStorage.setItem("token", token);
}

function send(path: string, init: RequestInit, token = localStorage.getItem("token")): Promise<Response> {
  return fetch(path, { ...init, headers: { authorization: `Bearer ${token}` } }).catch((cause) => {
    throw new Error("Roost is not running. Start it with `roost serve`.", { cause });
  });
}

async function* linesFrom(path: string, init: RequestInit): AsyncGenerator<Line> {
  const response = await send(path, init);
  if (response.status === 401) connection.value = "locked";
  if (!response.ok || !response.body) throw new Error((await response.json()).error);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line);
  }
}

/** Thrown when an action ends because the person said no, which needs no message. */
class Declined extends Error {}

async function ask(asked: Asked): Promise<boolean> {
  const yes = await new Promise<boolean>((answer) => {
    questions.value = [...questions.value, { ...asked, answer }];
  });
  questions.value = questions.value.filter(({ id }) => id !== asked.id);
  await send(`/api/answer/${asked.id}/${yes ? "yes" : "no"}`, { method: "POST" });
  return yes;
}

export async function run<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  { signal, say }: { signal?: AbortSignal; say?(text: string): void } = {},
): Promise<ResultOf<Name>> {
  const init = { method: "POST", body: stringifyExact(input), signal };
  let agreed = true;
  for await (const line of linesFrom(`/api/${encodeURIComponent(name)}`, init)) {
    if ("ask" in line) agreed = await ask(line.ask);
    else if ("say" in line) say?.(line.say);
    else if (!agreed) throw new Declined("You said no, and nothing changed.");
    else if ("error" in line) throw new Error(line.error);
    else if ("result" in line) return line.result as ResultOf<Name>;
  }
  throw new Error("Roost stopped before it answered.");
}

/** Does what the person asked for, and tells them how it went. Returns whether it was done. */
export async function act<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  done: string | ((result: ResultOf<Name>) => Toast),
): Promise<boolean> {
  try {
    const result = await run(name, input, { say: (text) => (toast.value = { text, working: true }) });
    toast.value = typeof done === "string" ? { text: done } : done(result);
    return true;
  } catch (error) {
    toast.value = error instanceof Declined ? undefined : { text: (error as Error).message, failed: true };
    return false;
  } finally {
    changes.value = ["memory", "skills", "calls", "state"];
  }
}

/** A browser allows six connections to one address, so only a tab that is in view holds one. */
export async function followChanges(): Promise<never> {
  for (;;) {
    const seen = new AbortController();
    document.addEventListener("visibilitychange", () => seen.abort(), { signal: seen.signal });
    try {
      for await (const line of document.hidden ? [] : linesFrom("/api/changes", { signal: seen.signal })) {
        connection.value = "live";
        if ("changed" in line) changes.value = line.changed;
      }
    } catch {
      if (!seen.signal.aborted && connection.value === "live") connection.value = "lost";
    }
    seen.abort();
    await new Promise((again) => setTimeout(again, RETRY_MS));
  }
}

export interface Loaded<T> {
  data?: T;
  error?: string;
}

/**
 * Data that is read again whenever one of its topics changes. The last data stays in view until the next arrives,
 * and beside an error in reading it again, since the person may be typing in it.
 */
export function useData<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  ...topics: Topic[]
): Loaded<ResultOf<Name>> {
  const [loaded, setLoaded] = useState<Loaded<ResultOf<Name>>>({});
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    let [loading, stale] = [false, false];
    let data: ResultOf<Name> | undefined;
    async function load(): Promise<void> {
      stale = true;
      if (loading) return;
      loading = true;
      while (stale && !signal.aborted) {
        stale = false;
        let error: string | undefined;
        try {
          data = await run(name, input, { signal });
        } catch (fault) {
          error = (fault as Error).message;
        }
        if (!signal.aborted) setLoaded({ data, error });
      }
      loading = false;
    }
    void load();
    const stop = changes.subscribe((changed) => changed.some((topic) => topics.includes(topic)) && load());
    return () => {
      stop();
      leaving.abort();
    };
  }, [name, JSON.stringify(input)]);
  return loaded;
}
