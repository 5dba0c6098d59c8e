import type { Feature } from "../core/feature.ts";

export const skills: Feature = {};
