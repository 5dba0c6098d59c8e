import type { Feature } from "../core/feature.ts";

export const workflow: Feature = {};
