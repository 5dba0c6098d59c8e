import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { machine } from "../support/fixtures.ts";
import { npmServer } from "../support/real-servers.ts";

const VALUE = "correct horse 电池 staple";

test("a secret goes to gnome-keyring, and reaches its server under a host that strips the environment", async () => {
  const laptop = machine();
  const desktop = { DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(laptop.root, "bus")}`, XDG_RUNTIME_DIR: laptop.root };
  function start(command: string, args: string[]) {
    const child = spawn(command, args, { env: { ...laptop.env, ...desktop } });
    onTestFinished(() => void child.kill());
    return child;
  }
  const bus = start("dbus-daemon", ["--session", "--print-address", `--address=${desktop.DBUS_SESSION_BUS_ADDRESS}`]);
  await once(bus.stdout, "data");
  start("gnome-keyring-daemon", ["--foreground", "--unlock", "--components=secrets"]).stdin.end("login password");
  const names = ["--session", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames"];
  await expect
    .poll(async () => (await laptop.run("dbus-send", names, { env: desktop })).stdout)
    .toContain("freedesktop.secrets");

  const env = { ...desktop, ROOST_KEYCHAIN: "" };
  const inKeyring = async () =>
    (await laptop.run("secret-tool", ["lookup", "username", "DB_PASSWORD"], { env })).stdout;
  expect(await laptop.json(["secret", "set", "DB_PASSWORD"], { env, input: VALUE })).toMatchObject({
    store: "keychain",
  });
  expect(await inKeyring()).toBe(VALUE);
  expect(laptop.read(".roost/secrets.json")).not.toContain("horse");

  const everything = npmServer("mcp-server-everything", [], { PASSWORD: "${DB_PASSWORD}", SPELT: "<${DB_PASSWORD}>" });
  laptop.write(".roost/mcp_config.json", { mcpServers: { everything } });
  expect(await laptop.ok(["call", "everything", "get-env"], { env: { ROOST_KEYCHAIN: "" } })).toContain(`<${VALUE}>`);

  await laptop.ok(["secret", "remove", "DB_PASSWORD"], { env });
  expect(await inKeyring()).toBe("");
});

test("with no keychain to reach, a secret goes to the owner-only file", async () => {
  const laptop = machine();
  const env = { ROOST_KEYCHAIN: "", DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(laptop.root, "no-bus")}` };
  expect(await laptop.json(["secret", "set", "TOKEN"], { env, input: VALUE })).toMatchObject({ store: "file" });
});
