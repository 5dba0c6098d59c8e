import type { Machine } from "../support/machine.ts";

/** Makes each connection from this machine's nest to its remote take that long. */
export function slowDown(on: Machine, seconds: number): void {
  for (const side of ["upload", "receive"]) {
    on.git(on.nest, "config", `remote.origin.${side}pack`, `sleep ${seconds}; git ${side}-pack`);
  }
}
