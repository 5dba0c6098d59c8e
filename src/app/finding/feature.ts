import type { Feature } from "../../core/feature.ts";

export const finding: Feature = {
  commands: {
    search: async () => (await import("./search.ts")).search,
    read: async () => (await import("./read.ts")).read,
  },
};
