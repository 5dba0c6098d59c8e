import type { Feature } from "../../core/feature.ts";

export const calling: Feature = {};
