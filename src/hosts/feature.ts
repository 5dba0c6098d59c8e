import type { Feature } from "../core/feature.ts";

export const hosts: Feature = {
  commands: {
    connect: async () => (await import("./actions/connect.ts")).connectAction,
    disconnect: async () => (await import("./actions/connect.ts")).disconnectAction,
  },
  status: async (session) => (await import("./status.ts")).status(session),
  doctor: async (session) => (await import("./doctor.ts")).doctor(session),
  async afterChange(session) {
    if ((await import("./state.ts")).connectedHosts(session).length === 0) return;
    await (await import("./in-step.ts")).keepInStep(session);
  },
};
