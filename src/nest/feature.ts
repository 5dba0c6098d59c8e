import type { Feature } from "../core/feature.ts";

export const nest: Feature = {
  status: async (session) => (await import("./findings.ts")).nestStatus(session),
  doctor: async (session) => (await import("./findings.ts")).nestDoctor(session),
};
