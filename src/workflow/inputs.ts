import * as z from "zod";

export const words = (limit: number) => z.string().trim().min(1).max(limit);
