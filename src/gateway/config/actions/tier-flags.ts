import * as z from "zod";
import { RoostError } from "../../../core/errors.ts";
import type { OwnTier } from "../layers.ts";

export const dryRun = z.boolean().default(false).describe("show what would change, and change nothing");

export const tierFlags = {
  machine: z.boolean().default(false).describe("this machine's tier, which is not synced"),
  workspace: z.boolean().default(false).describe("this project's .roost/ tier"),
  dryRun,
};

export function chosenTier({ machine, workspace }: { machine: boolean; workspace: boolean }): OwnTier | undefined {
  if (machine && workspace) throw new RoostError("usage", "Give --machine or --workspace, not both.");
  return machine ? "machine" : workspace ? "workspace" : undefined;
}
