import { type ConfigFile, MAX_CONFIG_BYTES, parseConfig } from "../../core/config-file.ts";
import { isInside, readText } from "../../core/files.ts";
import { editJson } from "../../core/json-edit.ts";
import type { Path } from "../../core/jsonc.ts";
import { withLock } from "../../core/lock.ts";
import type { Session } from "../../core/session.ts";
import { writeAtomic } from "../../core/write.ts";
import { requestSync } from "../../nest/schedule.ts";
import { ensureWritable } from "../../nest/writable.ts";
import { parseEntry } from "./entry.ts";
import { type Layer, layerFor, type OwnTier } from "./layers.ts";
import { type Moved, moveLiterals } from "./literals.ts";
import { accept, judge, needsTrust } from "./trust.ts";

interface Edit {
  name: string;
  /** Inside the entry; empty for all of it. */
  path: Path;
  value: unknown;
}

/** Edits entries of a tier's file, keeping its comments. What the person asked for here needs no `roost trust`. */
export async function editServers(
  session: Session,
  layer: Layer,
  plan: (config: ConfigFile) => Edit[] | Promise<Edit[]>,
): Promise<string> {
  const { file } = layer;
  const synced = isInside(session.nest, file);
  if (synced) ensureWritable(session);
  await withLock(file, async () => {
    const before = readText(file, MAX_CONFIG_BYTES) ?? "";
    const config = parseConfig(before, file);
    const { waiting } = judge(session, layer);
    const edits = await plan(config);
    if (edits.length === 0) return;
    const after = edits.reduce(
      (text, { name, path, value }) => editJson(text, [config.serversKey, name, ...path], value),
      before,
    );
    writeAtomic(file, after);
    // Changing one key of an entry that waits does not accept the rest of it.
    const own = edits.filter(({ name, path }) => path.length === 0 || !waiting.includes(name)).map(({ name }) => name);
    if (needsTrust(layer)) accept(session, file, parseConfig(after, file).entries, own);
  });
  if (synced) requestSync(session);
  return file;
}

/** Adds or replaces a server. Its literal secrets go to the store first. */
export async function saveServer(
  session: Session,
  tier: OwnTier,
  name: string,
  raw: unknown,
): Promise<{ file: string; moved: Moved[] }> {
  parseEntry(name, raw, layerFor(session, tier).file);
  const { entry, moved } = await moveLiterals(session, name, raw);
  return { file: await editServers(session, layerFor(session, tier), () => [{ name, path: [], value: entry }]), moved };
}

export function removeServer(session: Session, tier: OwnTier, name: string): Promise<string> {
  return editServers(session, layerFor(session, tier), ({ entries }) =>
    Object.hasOwn(entries, name) ? [{ name, path: [], value: undefined }] : [],
  );
}
