import { expect, test } from "vitest";
import { askerAmong } from "./asker.ts";

const callOf = (downstream: string) => ({ downstream, exchange: {}, questions: 0, answered: false });

test("a question waits for other clients' calls to finish, and ignores those that begin later", async () => {
  const visits = [callOf("asker"), callOf("other")];
  const asker = askerAmong(visits);
  visits.push(callOf("late"));
  visits[1].answered = true;
  expect(await asker).toBe(visits[0]);
});

test("a question that a person leaves open holds up no other client's", async () => {
  const visits = [callOf("asker"), { ...callOf("away"), questions: 1 }];
  expect(await askerAmong(visits)).toBe(visits[0]);
});

test("a call that ended without a result may have been the one that asked", async () => {
  const visits = [callOf("cancelled"), callOf("other")];
  const asker = askerAmong(visits, undefined, 50);
  visits.shift();
  await expect(asker).rejects.toThrow("cannot tell which one to ask");
});
