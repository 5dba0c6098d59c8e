import * as z from "zod";

/** The `--dry-run` input of an action. */
export const dryRun = z.boolean().default(false).describe("show what would change, and change nothing");
