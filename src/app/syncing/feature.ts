import type { Feature } from "../../core/feature.ts";

export const syncing: Feature = {
  commands: {
    sync: async () => (await import("./sync.ts")).sync,
    encrypt: async () => (await import("./encrypt.ts")).encrypt,
  },
};
