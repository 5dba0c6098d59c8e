import type { Feature } from "../../core/feature.ts";

export const budgeting: Feature = {
  commands: { budget: async () => (await import("./action.ts")).budget },
};
