import { RoostError } from "../../src/core/errors.ts";
import { existing } from "./input.ts";
import { attempt } from "./tools.ts";

/** Compiles a Typst file, and returns its warnings, one to a line. */
export function compile(source: string, output: string, flags: string[] = []): string[] {
  const { ok, stderr } = attempt("typst", ["compile", "--diagnostic-format=short", ...flags, existing(source), output]);
  if (!ok) throw new RoostError("typst-error", stderr, "Nothing was written.");
  return stderr.split("\n").filter((line) => line.includes("warning:"));
}
