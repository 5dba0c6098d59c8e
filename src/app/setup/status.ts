import * as z from "zod";
import { defineAction } from "../../core/action.ts";
import { describeFindings, gatherFindings } from "./findings.ts";

export const status = defineAction({
  name: "status",
  description: "Show the nest, its sync, the connected hosts, and whatever waits for you. Works offline.",
  input: z.object({}),
  examples: ["roost status"],
  readOnly: true,
  run: async (_input, session) => ({ home: session.home, findings: await gatherFindings(session, "status") }),
  text: ({ findings }) => describeFindings(findings),
});

export const doctor = defineAction({
  name: "doctor",
  description: "Check hosts, servers, git, the remote and the index, and say how to mend each fault.",
  input: z.object({}),
  examples: ["roost doctor"],
  readOnly: true,
  async run(_input, session) {
    session.say("Checking hosts, servers, git and the index…");
    return { home: session.home, findings: await gatherFindings(session, "doctor") };
  },
  text: ({ findings }) => describeFindings(findings),
  failed: ({ findings }) => findings.some(({ state }) => state === "fault"),
});
