import * as z from "zod";
import { defineAction } from "../../core/action.ts";
import { currentContext } from "../context/deliver.ts";
import { followCheckout } from "../follow.ts";

export const context = defineAction({
  name: "context",
  description: "Show what an agent is told at the start of a session in this project.",
  input: z.object({}),
  examples: ["roost context", "ROOST_AGENT=codex roost context"],
  readOnly: true,
  async run(_, session) {
    await followCheckout(session);
    return currentContext(session);
  },
  text: ({ text }) => text,
});
