import { messageOf, RoostError } from "../../core/errors.ts";

/** An OpenAI-compatible embeddings service. */
export interface Endpoint {
  url: string;
  model: string;
  apiKey?: string;
  /** Some models are trained to see words such as `query: ` first. */
  queryPrefix?: string;
  documentPrefix?: string;
  /** Lets an endpoint on another machine have notes, knowledge and mail. */
  sendPrivate?: boolean;
}

export function getsPrivate({ url, sendPrivate }: Endpoint): boolean {
  return sendPrivate ?? /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

/** Small models take 512 tokens, which is about as many Han characters. */
const MAX_CHARACTERS = 480;

/** A byte for each number loses next to nothing in ranking, at a quarter of the size. */
function quantized(numbers: number[]): Int8Array {
  const largest = numbers.reduce((most, number) => Math.max(most, Math.abs(number)), 0);
  return Int8Array.from(numbers, (number) => Math.round((number / largest) * 127));
}

export async function embed(
  texts: string[],
  { url, model, apiKey }: Endpoint,
  signal: AbortSignal,
): Promise<Int8Array[]> {
  const target = new URL(url);
  target.pathname = `${target.pathname.replace(/(\/embeddings)?\/*$/, "").replace(/^\/?$/, "/v1")}/embeddings`;
  try {
    const response = await fetch(target, {
      method: "POST",
      headers: { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
      body: JSON.stringify({
        model,
        input: texts.map((text) => Buffer.from(text.slice(0, MAX_CHARACTERS)).toString()),
      }),
      // Notes go to the address that the person named, and to no other.
      redirect: "error",
      signal,
    });
    if (!response.ok) throw new Error(`it answered ${response.status} ${response.statusText}`);
    const { data } = (await response.json()) as { data?: { index?: number; embedding?: number[] }[] };
    const vectors = data?.sort((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => embedding);
    const isVector = (vector: unknown): vector is number[] => Array.isArray(vector) && vector.length > 0;
    if (vectors?.length !== texts.length || !vectors.every(isVector)) throw new Error("its answer holds no embeddings");
    return vectors.map(quantized);
  } catch (error) {
    const message = `The embeddings endpoint ${target.origin} failed: ${messageOf((error as Error).cause ?? error)}.`;
    throw new RoostError("embeddings", message, "Start it, or check its url and model in search.json.");
  }
}
