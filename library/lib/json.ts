import * as z from "zod";
import { FileError, messageOf } from "../../src/core/errors.ts";
import { readInput } from "./input.ts";

export function readJson<T>(file: string, schema: z.ZodType<T>): T {
  const text = readInput(file);
  try {
    return schema.parse(JSON.parse(text));
  } catch (error) {
    const message = error instanceof z.ZodError ? `\n${z.prettifyError(error)}` : `is not JSON: ${messageOf(error)}`;
    throw new FileError("bad-json", { file, message, cure: "Mend it, then run this again." });
  }
}

export function toJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
