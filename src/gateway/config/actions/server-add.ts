import * as z from "zod";
import { defineAction } from "../../../core/action.ts";
import { readConfig } from "../../../core/config-file.ts";
import { explain, quietly, RoostError } from "../../../core/errors.ts";
import { parseJsonc } from "../../../core/jsonc.ts";
import type { Session } from "../../../core/session.ts";
import { requireServer } from "../../lookup.ts";
import { parseEntry, startsRoost } from "../entry.ts";
import { layerFor } from "../layers.ts";
import { describeMoved, moveLiterals } from "../literals.ts";
import { loadServers } from "../load.ts";
import { resolveLaunch } from "../resolve.ts";
import { saveServer } from "../store.ts";
import { portableCommand, withTilde } from "../typed-paths.ts";
import { chosenTier, tierFlags } from "./tier-flags.ts";

const list = (help: string) => z.array(z.string()).optional().describe(`${help} (repeatable)`);

const input = z.object({
  name: z.string().describe("what agents call the server"),
  command: z.array(z.string()).default([]).describe("after --, its command line; or its URL; or its entry as JSON"),
  url: z.string().optional().describe("a remote server's address"),
  env: list("NAME=value"),
  header: list('"Name: value"'),
  eager: list("a tool, or glob, that is always listed"),
  allow: list("show only these tools"),
  deny: list("hide and refuse these tools"),
  confirm: list("ask before each call of these tools"),
  keywords: list("a word that should find this server's tools"),
  replace: z
    .boolean()
    .default(false)
    .describe("replace an entry of that name, keeping its restrictions unless new ones are given"),
  check: z
    .boolean()
    .optional()
    .describe("start it once, to see that it works and to index it (default: in a terminal)"),
  ...tierFlags,
});

function pairs(given: string[] | undefined, form: RegExp, example: string): Record<string, string> | undefined {
  const split = given?.map((pair) => {
    const [, name, value] = form.exec(pair) ?? [];
    if (!name) throw new RoostError("usage", `Write each as ${example}.`);
    return [name, value];
  });
  return split && Object.fromEntries(split);
}

function entryFrom(given: z.output<typeof input>): Record<string, unknown> {
  const [first, ...args] = given.url ? [given.url, ...given.command] : given.command;
  if (!first) throw new RoostError("usage", "Give the server's command after --, or its URL.");
  const remote = given.url !== undefined || /^https?:\/\//i.test(first);
  if (remote && args.length > 0) throw new RoostError("usage", "Give a command or a URL, not both.");
  if (remote ? given.env : given.header && !first.startsWith("{")) {
    throw new RoostError("usage", "--env is for a command, and --header is for a URL.");
  }
  const launch = first.startsWith("{")
    ? (parseJsonc(first, "the entry") as object)
    : remote
      ? { url: first }
      : { command: first, args };
  const { eager, allow, deny, confirm, keywords } = given;
  const env = pairs(given.env, /^([^=\s]+)=(.*)$/s, "--env NAME=value");
  const headers = pairs(given.header, /^([\w-]+)\s*[:=]\s*(.*)$/, '--header "Name: value"');
  const entry: Record<string, unknown> = { ...launch };
  // A flag adds to what an entry in JSON has, whose variables and restrictions must not be dropped.
  for (const [key, value] of Object.entries({ env, headers, eager, allow, deny, confirm, keywords })) {
    const had = entry[key];
    if (!value || had === true) continue;
    entry[key] = Array.isArray(value) ? [had || [], value].flat() : { ...(had as object), ...value };
  }
  return entry;
}

/** A new version or key must not quietly lift what the entry that it replaces had restricted. */
function keptRestrictions(name: string, file: string, old: unknown, entry: Record<string, unknown>) {
  const [was, now] = [quietly(() => parseEntry(name, old, file)), parseEntry(name, entry, file)];
  const isSet = (key: string, list?: string[]) => (key === "allow" ? list !== undefined : Boolean(list?.length));
  const kept = (["allow", "deny", "confirm"] as const).filter(
    (key) => isSet(key, was?.[key]) && !isSet(key, now[key]) && !(key in entry),
  );
  return Object.fromEntries(kept.map((key) => [key, was?.[key]]));
}

/** Whether the new entry is in force here and works. The entry stays either way, since it may be for another machine. */
async function stateOf(session: Session, name: string, file: string, check: boolean): Promise<string> {
  try {
    const server = requireServer(loadServers(session), name);
    if (server.file !== file) return `Here the entry in ${server.file} is used in its place.`;
    if (!check) {
      await resolveLaunch(session, server);
      return `It has not been started. To check and index it now: roost server refresh ${name}`;
    }
    session.say(`Saved. Starting ${name} to check it; Ctrl-C skips this.`);
    const { works, message, cure } = await (await import("../../probe.ts")).probeServer(session, server);
    return [works ? `It works, and is indexed with ${message}` : message, cure].filter(Boolean).join("\n");
  } catch (error) {
    return explain(error);
  }
}

export const serverAdd = defineAction({
  name: "server add",
  description: "Add an MCP server to the nest. A literal secret goes to the secret store.",
  input,
  positionals: ["name", "command"],
  examples: [
    "roost server add files -- npx -y @modelcontextprotocol/server-filesystem ~/notes",
    "roost server add db --workspace --env PGPASSWORD=hunter2 --deny 'drop_*' -- uvx postgres-mcp",
    "roost server add docs https://mcp.example.com/mcp --header 'Authorization: Bearer ${DOCS_TOKEN}'",
  ],
  async run(given, session) {
    const { name, dryRun } = given;
    const tier = chosenTier(given) ?? "nest";
    const layer = layerFor(session, tier);
    const { file } = layer;
    const env = given.env?.map((pair) => pair.replace(/(?<==).*/s, (value) => withTilde(session, layer, value)));
    const typed = entryFrom({ ...given, env, command: portableCommand(session, layer, given.command) });
    if (name.toLowerCase() === "roost" || startsRoost(parseEntry(name, typed, file).launch)) {
      throw new RoostError("usage", "Roost cannot be its own server, and `roost` names the built-in one.");
    }
    const entries = readConfig(file)?.entries ?? {};
    if (!given.replace && Object.hasOwn(entries, name)) {
      throw new RoostError("exists", `${file} already has a server "${name}".`, "Add --replace, or pick another name.");
    }
    const restrictions = keptRestrictions(name, file, entries[name], typed);
    const [entry, kept] = [{ ...typed, ...restrictions }, Object.keys(restrictions)];
    const { moved } = await (dryRun
      ? moveLiterals(session, name, entry, true)
      : saveServer(session, tier, name, entry));
    const check = given.check ?? (session.door === "cli" && process.stdin.isTTY === true);
    return {
      name,
      tier,
      file,
      moved,
      kept,
      dryRun,
      state: dryRun ? undefined : await stateOf(session, name, file, check),
    };
  },
  text: ({ name, file, moved, kept, dryRun, state }) =>
    [
      `${dryRun ? "Would add" : "Added"} ${name} to ${file}.`,
      kept.length > 0 && `It keeps the old entry's ${kept.join(" and ")}.`,
      ...describeMoved(moved),
      state,
    ]
      .filter(Boolean)
      .join("\n"),
});
