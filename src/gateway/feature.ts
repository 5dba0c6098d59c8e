import type { Feature } from "../core/feature.ts";

export const gateway: Feature = {
  commands: {
    "server refresh": async () => (await import("./actions.ts")).refresh,
    "server logs": async () => (await import("./actions.ts")).logs,
    "server login": async () => (await import("./actions.ts")).login,
  },
  async doctor(session) {
    const [{ loadServers }, { probeServers }] = await Promise.all([import("./config/load.ts"), import("./probe.ts")]);
    return probeServers(session, [...loadServers(session).servers.values()]);
  },
};
