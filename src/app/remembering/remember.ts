import * as z from "zod";
import { defineAction } from "../../core/action.ts";
import { count } from "../../core/text.ts";
import { remember as save } from "../../memory/remember.ts";

export const remember = defineAction({
  name: "remember",
  description: "Save a note for later sessions and other agents.",
  input: z.object({
    text: z.string().describe("the note"),
    key: z.string().optional().describe("replaces earlier notes with this key"),
    pin: z.boolean().optional().describe("keep it in every session's context"),
    global: z.boolean().optional().describe("for every project, not only this one"),
    wait: z.boolean().optional().describe("return only when it is on the remote"),
  }),
  positionals: ["text"],
  examples: [
    'roost remember "We keep money in cents, because floats lost a penny in refunds."',
    'roost remember "npm run test:unit" --key test-command --pin',
  ],
  async run({ wait, ...note }, session) {
    const result = await save(session, note);
    if (wait && result.ref && !result.local) await (await import("./wait.ts")).waitForRemote(session, result.ref);
    return result;
  },
  text({ ref, saved, project, local, echoed, outrankedBy }) {
    if (!saved) return ref ? `Already in memory as ${ref}.` : "Nothing saved: that only repeats the context.";
    return [
      `Saved ${ref} ${project ? `for ${project}` : "for all projects"}${local ? ", on this machine only" : ""}.`,
      echoed && `Left out ${count(echoed, "line")} that memory already holds.`,
      outrankedBy && `${outrankedBy} has this key in a higher layer, and still holds.`,
    ]
      .filter(Boolean)
      .join(" ");
  },
});
