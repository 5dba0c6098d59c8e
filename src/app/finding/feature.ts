import type { Feature } from "../../core/feature.ts";

export const finding: Feature = {};
