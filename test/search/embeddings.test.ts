import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { getsPrivate } from "../../src/search/embeddings/endpoint.ts";
import { machine } from "../support/fixtures.ts";
import { refsFor, writeNotes, writeSkill } from "./library.ts";

/** A model that knows one thing: that a bowline is a way to moor. */
async function endpoint() {
  const seen = { texts: [] as string[], requests: new Set<string>(), hang: false };
  const server = createServer(async (request, response) => {
    const { input } = (await json(request)) as { input: string[] };
    seen.texts.push(...input);
    seen.requests.add(`${request.url} ${request.headers.authorization}`);
    const data = input.map((text, index) => ({ index, embedding: /bowline|moor/.test(text) ? [1, 0.1] : [0.1, 1] }));
    if (!seen.hang) response.end(JSON.stringify({ data }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return { seen, stop, url: `http://127.0.0.1:${(server.address() as any).port}/v1` };
}

test("an endpoint joins the ranking, gets each doc once, and is not missed when it hangs or is down", async () => {
  const laptop = machine();
  const { seen, stop, url } = await endpoint();
  laptop.env.KEY = "sesame";
  writeSkill(laptop, "knots", "Tie a bowline.");
  const client = await laptop.mcp();
  expect(await refsFor(client, "moor")).toEqual([]);

  laptop.write(".roost/search.json", { embeddings: { url, model: "tiny", apiKey: "${KEY}" } });
  await laptop.ok(["index"]);
  await expect.poll(() => refsFor(client, "moor")).toEqual(["skill:knots"]);
  expect(seen.texts.filter((text) => text.includes("bowline"))).toHaveLength(1);
  expect([...seen.requests]).toEqual(["/v1/embeddings Bearer sesame"]);

  seen.hang = true;
  expect(await laptop.ok(["search", "bowline"])).toMatch(/^skill:knots/);
  stop();
  const { stdout, stderr } = await laptop.roost(["search", "bowline"]);
  expect(stdout).toMatch(/^skill:knots/);
  expect(stderr).toContain("Searching by words alone");
});

test("a fault in search.json is named, and search goes on", async () => {
  const laptop = machine();
  writeSkill(laptop, "knots", "Tie a bowline.");
  laptop.write(".roost/search.json", { embeddings: { url: "localhost" } });
  const { stdout, stderr } = await laptop.roost(["search", "bowline"]);
  expect(stdout).toMatch(/^skill:knots/);
  expect(stderr).toMatch(/search\.json: embeddings.url/);
});

test("only an endpoint on this machine is sent notes unasked", async () => {
  const urls = [
    "http://localhost:11434",
    "http://127.0.0.1/v1",
    "http://[::1]",
    "https://a.example",
    "http://localhost.example",
  ];
  expect(urls.map((url) => getsPrivate({ url, model: "" }))).toEqual([true, true, true, false, false]);

  const laptop = machine();
  const { seen, url } = await endpoint();
  writeSkill(laptop, "knots", "Tie a bowline.");
  writeNotes(laptop, "log", ["- The quokka is ill."]);
  const sent = async (sendPrivate?: boolean) => {
    laptop.write(".roost/search.json", { embeddings: { url, model: "tiny", sendPrivate } });
    await laptop.ok(["index"]);
    return seen.texts.join().match(/bowline|quokka/g);
  };
  expect(await sent(false)).toEqual(["bowline"]);
  expect(await sent()).toEqual(["bowline", "quokka"]);
});
