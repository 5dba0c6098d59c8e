import type { Hooks } from "../core/hook.ts";

export const hooks: Hooks = {};
