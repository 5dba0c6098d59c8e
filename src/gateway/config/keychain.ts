import { digest } from "../../core/hash.ts";
import type { Session } from "../../core/session.ts";

/** A locked keychain may wait for a dialog that nobody sees. */
const PATIENCE_MS = 20_000;

async function withEntry<T>(
  session: Session,
  name: string,
  work: (entry: import("@napi-rs/keyring").AsyncEntry, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const { AsyncEntry } = await import("@napi-rs/keyring");
  // On Linux the library would otherwise fall back to the kernel's keyring, which forgets at reboot.
  const entry = new AsyncEntry(`roost-${digest(session.home, 8)}`, name, { linux: { store: "secret-service" } });
  return work(entry, AbortSignal.timeout(PATIENCE_MS));
}

/** Whether the operating system's keychain took the value. */
export async function saveToKeychain(session: Session, name: string, value: string): Promise<boolean> {
  if (session.env.ROOST_KEYCHAIN === "off") return false;
  return withEntry(session, name, (entry, signal) => entry.setPassword(value, signal)).then(
    () => true,
    () => false,
  );
}

export async function readFromKeychain(session: Session, name: string, bus?: string): Promise<string | undefined> {
  // Some hosts strip the address of the session bus, and the library reads it from this process.
  if (bus) process.env.DBUS_SESSION_BUS_ADDRESS ||= bus;
  return (await withEntry(session, name, (entry, signal) => entry.getPassword(signal))) ?? undefined;
}

export async function removeFromKeychain(session: Session, name: string): Promise<void> {
  await withEntry(session, name, (entry, signal) => entry.deleteCredential(signal));
}
