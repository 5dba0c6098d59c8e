import { createHash } from "node:crypto";

/** A hex SHA-256, cut to `length`. */
export function digest(content: string | Uint8Array, length = 64): string {
  return createHash("sha256").update(content).digest("hex").slice(0, length);
}
