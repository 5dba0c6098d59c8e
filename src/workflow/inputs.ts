import * as z from "zod";

export const dryRun = z.boolean().optional().describe("show what would happen, and change nothing");

export const words = (limit: number) => z.string().trim().min(1).max(limit);
