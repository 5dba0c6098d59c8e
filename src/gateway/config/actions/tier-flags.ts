import * as z from "zod";
import { dryRun } from "../../../core/dry-run.ts";
import { RoostError } from "../../../core/errors.ts";
import type { OwnTier } from "../layers.ts";

export const tierFlags = {
  machine: z.boolean().default(false).describe("this machine's tier, which is not synced"),
  workspace: z.boolean().default(false).describe("this project's .roost/ tier"),
  dryRun,
};

export function chosenTier({ machine, workspace }: { machine: boolean; workspace: boolean }): OwnTier | undefined {
  if (machine && workspace) throw new RoostError("usage", "Give --machine or --workspace, not both.");
  return machine ? "machine" : workspace ? "workspace" : undefined;
}
