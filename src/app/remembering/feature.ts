import type { Feature } from "../../core/feature.ts";

/** `remember` joins memory to sync, for `--wait`. */
export const remembering: Feature = {
  commands: { remember: async () => (await import("./remember.ts")).remember },
};
