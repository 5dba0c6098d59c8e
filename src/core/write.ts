import { writeFileSync } from "atomically";
import { jsonText } from "./text.ts";

/** Replaces a file whole or not at all. It makes the folders, follows a link, and keeps the mode unless given one. */
export function writeAtomic(file: string, content: string | Uint8Array, options: { mode?: number } = {}): void {
  writeFileSync(file, content, options);
}

/** Saves what `readState` reads, for the owner's eyes only. */
export function writeState(file: string, state: unknown): void {
  writeAtomic(file, jsonText(state), { mode: 0o600 });
}
