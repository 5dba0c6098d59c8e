// Runs a command with loopback as its only network, so that no host CLI or third-party server can reach out.
import { spawnSync } from "node:child_process";

const namespaces = process.getuid?.() === 0 ? ["--net"] : ["--net", "--map-root-user"];
const { status, error } = spawnSync(
  "unshare",
  [...namespaces, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...process.argv.slice(2)],
  { stdio: "inherit" },
);
if (error) console.error(`This needs Linux, with unshare (util-linux) and ip (iproute2): ${error.message}`);
process.exit(status ?? 1);
