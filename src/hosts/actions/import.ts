import * as z from "zod";
import { defineAction } from "../../core/action.ts";
import { dryRun } from "../../core/dry-run.ts";
import { describeImport, importFrom } from "../import/run.ts";
import { parseParts } from "../parts.ts";
import { failed, hostsField, onlyField } from "./connect.ts";

export const importAction = defineAction({
  name: "import",
  description: "Bring in the servers, skills, instructions and memory that hosts already have",
  input: z.object({
    host: hostsField("all that are installed"),
    workspace: z.boolean().optional().describe("also this project's servers, from .mcp.json and its kin"),
    only: onlyField,
    dryRun,
  }),
  positionals: ["host"],
  examples: ["roost import --dry-run", "roost import claude-code --only gateway", "roost import --workspace"],
  affectsHosts: true,
  run: ({ host, only, ...rest }, session) => importFrom(session, { hosts: host, parts: parseParts(only), ...rest }),
  text: describeImport,
  failed,
});
