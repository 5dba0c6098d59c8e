import type { Session } from "../core/session.ts";
import type { Host } from "./host.ts";
import type { Connection } from "./state.ts";

export function longRules(_session: Session, _host: Host, _connection: Connection): string | undefined {
  return undefined;
}
