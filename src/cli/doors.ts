import type { Feature } from "../core/feature.ts";

/** Commands that open another door. */
export const doors: NonNullable<Feature["commands"]> = {
  mcp: async () => (await import("../mcp/command.ts")).mcp,
  serve: async () => (await import("../web/command.ts")).serve,
};
