import type { Feature } from "../core/feature.ts";

const checks = () => import("./actions/checks.ts");

export const skills: Feature = {
  commands: {
    "skill lint": async () => (await checks()).lint,
    "skill overlap": async () => (await checks()).overlap,
    "skill route": async () => (await checks()).route,
  },
  resident: async (session) => (await import("./resident.ts")).residentSkills(session),
  news: async (session) => (await import("./resident.ts")).pluginNews(session),
  status: async (session) => (await import("./health.ts")).skillStatus(session),
  doctor: async (session) => (await import("./health.ts")).skillDoctor(session),
};
