import type { ClientCapabilities } from "@modelcontextprotocol/client";
import type { Session } from "../../core/session.ts";
import type { Pool } from "./pool.ts";

/** `capabilities` is set where clients share servers, so that none depends on which of them came first. */
export function poolSlot(session: Session): { pool?: Pool; capabilities?: ClientCapabilities } {
  return session.shared.once(poolSlot, () => ({}));
}

/** The pool, if any server has been reached. Asking this way does not load the SDK's client into an idle session. */
export function startedPool(session: Session): Pool | undefined {
  return poolSlot(session).pool;
}
