import type { Feature } from "../../core/feature.ts";

export const finding: Feature = {
  commands: {
    search: async () => (await import("./search.ts")).search,
    read: async () => (await import("./read.ts")).read,
    index: async () => (await import("./upkeep.ts")).index,
    "hint list": async () => (await import("./hints.ts")).hintList,
    "hint remove": async () => (await import("./hints.ts")).hintRemove,
  },
  doctor: async (session) => (await import("./upkeep.ts")).searchFindings(session),
};
