import { expect, test } from "vitest";
import { nobody } from "../core/person.ts";
import { askForm } from "./form.ts";

const requestedSchema = {
  type: "object",
  properties: {
    seats: { type: "integer", minimum: 1 },
    window: { type: "boolean" },
    meal: { type: "string", oneOf: [{ const: "v", title: "素食" }] },
    extras: { type: "array", items: { type: "string", enum: ["bag", "wifi"] } },
    note: { type: "string" },
  },
  required: ["seats"],
};
const ask = (person: object, said: string[] = []) =>
  askForm({ person, say: (line: string) => said.push(line) } as any, { message: "Book?", requestedSchema } as any);

test("a form is answered in the fields' own types, and a wrong answer is asked again", async () => {
  const answers = ["", "two", "0", "2", "no", "素食", "bag, wifi", ""];
  const next = async () => answers.shift();
  const said: string[] = [];
  expect(await ask({ confirm: async () => true, type: next, choose: next }, said)).toEqual({
    action: "accept",
    content: { seats: 2, window: false, meal: "v", extras: ["bag", "wifi"] },
  });
  expect(said.filter((line) => line.startsWith("seats:"))).toHaveLength(3);
});

test("a no declines a form, and with nobody there it is cancelled", async () => {
  expect(await ask({ confirm: async () => false })).toEqual({ action: "decline" });
  expect(await ask(nobody)).toEqual({ action: "cancel" });
});
