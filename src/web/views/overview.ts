import * as z from "zod";
import { version } from "../../../package.json";
import { gatherFindings } from "../../app/setup/findings.ts";
import type { Session } from "../../core/session.ts";
import { lastSeen } from "../../hosts/started.ts";
import { connectedHosts } from "../../hosts/state.ts";
import { addressesIn } from "../../memory/layout.ts";
import { allEnvelopes } from "../../memory/mail/box.ts";
import { timeOf } from "../../memory/mail/message.ts";
import { identityOf } from "../../nest/identity.ts";
import { projectOf, workspaceOf } from "../../nest/project.ts";
import { hasRemote } from "../../nest/schedule.ts";
import { define } from "../operation.ts";
import { noteTallies } from "./memory.ts";

export const place = define(z.object({}), (_, session) => ({
  version,
  machine: identityOf(session).machine,
  project: projectOf(session)?.id,
  workspace: workspaceOf(session),
  userHome: session.userHome,
}));

/** An agent's last activity is its latest note or mail and, on this machine, its latest session. */
function agentsOf(session: Session) {
  const agents = new Map<string, { agent: string; notes: number; last: string }>();
  const saw = (agent: string, at = "", notes = 0) => {
    const known = agents.get(agent) ?? { agent, notes: 0, last: "" };
    known.notes += notes;
    if (at > known.last) known.last = at;
    agents.set(agent, known);
  };
  for (const address of addressesIn(session.nest)) if (address !== identityOf(session).address) saw(address);
  for (const { name, last, total } of noteTallies(session).agents) saw(name, last, total);
  for (const { id, from } of allEnvelopes(session)) saw(from, timeOf(id));
  for (const host of connectedHosts(session)) {
    const { address } = identityOf({ ...session, host });
    for (const door of ["mcp", "hook"] as const) saw(address, lastSeen(session, host, door)?.at.toISOString());
  }
  return [...agents.values()].sort((a, b) => b.last.localeCompare(a.last));
}

export const overview = define(z.object({}), async (_, session) => ({
  findings: await gatherFindings(session, "status"),
  agents: agentsOf(session),
  remote: hasRemote(session),
}));
