import { stampOf } from "../core/files.ts";
import { literalSecretsIn } from "../core/secret-values.ts";
import type { Session } from "../core/session.ts";
import { loadServers } from "../gateway/config/load.ts";
import { getSecret, listSecrets, secretsFile } from "../gateway/config/secrets.ts";
import { type Redact, redactor } from "../gateway/redact.ts";
import { blanked } from "../memory/distill/propose.ts";

/** The page sends these back as they came. A password may well be `postgres`, and so may a server's name. */
const NAMES = new Set(["id", "ref", "name", "state", "kind", "layer", "author", "agent", "project", "workspace"]);

/** The keychain is slow, so it is read again only when the store has changed. */
function storedSecrets(session: Session): Promise<(string | undefined)[]> {
  const known = session.shared.once(storedSecrets, () => ({
    stamp: "",
    values: Promise.resolve<(string | undefined)[]>([]),
  }));
  const stamp = stampOf(secretsFile(session)) ?? "";
  if (stamp !== known.stamp) {
    // What a locked keychain keeps from this process, it also keeps from the servers.
    known.values = Promise.all(listSecrets(session).map(({ name }) => getSecret(session, name).catch(() => undefined)));
    known.stamp = stamp;
  }
  return known.values;
}

/** Blanks what is in the store, what the environment and the config hold as secrets, and what looks like one. */
export async function secretBlanker(session: Session): Promise<Redact> {
  const { servers, disabled } = loadServers(session);
  const launches = [...servers.values(), ...disabled].map(({ launch }) => launch);
  const inEnv = session.shared.once(secretBlanker, () => literalSecretsIn({ ...session.env, PWD: undefined }));
  const written = [...inEnv, ...literalSecretsIn(launches)].map(({ value }) => value);
  const redact = redactor([...written, ...(await storedSecrets(session))].filter((value) => value !== undefined));
  return (text) => {
    const known = redact(text);
    const all = blanked(known);
    // One spelling, by which an edit of blanked text is known.
    return all === known ? all : all.replaceAll("<secret>", "[secret]");
  };
}

/** All data that goes to the page is written by this. */
export async function concealer(session: Session): Promise<(data: unknown) => string> {
  const blank = await secretBlanker(session);
  return (data) =>
    JSON.stringify(data, (key, value) => (typeof value === "string" && !NAMES.has(key) ? blank(value) : value));
}
