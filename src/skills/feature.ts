import type { Feature } from "../core/feature.ts";

export const skills: Feature = {
  resident: async (session) => (await import("./resident.ts")).residentSkills(session),
  news: async (session) => (await import("./resident.ts")).pluginNews(session),
};
