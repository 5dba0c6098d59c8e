import { realpathSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { RoostError } from "../../core/errors.ts";
import { ifPresent } from "../../core/files.ts";
import { expandTilde, type Session } from "../../core/session.ts";
import { hostNamed } from "../../mcp/client-name.ts";
import { checkedName } from "../../nest/identity.ts";

/** What a client says of itself in its URL, since over HTTP it has no environment and no working folder. */
export interface Caller {
  host?: string;
  agent?: string;
  workspace?: string;
}

export function callerOf(session: Session, request: Request): Caller {
  const { host, agent, workspace } = Object.fromEntries(new URL(request.url).searchParams);
  const folder = workspace && expandTilde(workspace, session.userHome);
  if (folder && !(isAbsolute(folder) && ifPresent(() => statSync(folder))?.isDirectory())) {
    throw new RoostError("usage", `The workspace ${workspace} is not a folder.`, "Give its full path in the URL.");
  }
  return {
    host: host ? hostNamed(host) : undefined,
    agent: agent ? checkedName(agent, "the URL's agent") : undefined,
    workspace: folder ? realpathSync(folder) : undefined,
  };
}

/** Neither the folder nor the agent's name of the shell that ran `roost serve` is any client's. */
export function sessionFor(session: Session, { host, agent, workspace }: Caller): Session {
  const env = { ...session.env, ROOST_AGENT: agent };
  return { ...session, door: "mcp", host, env, cwd: workspace ?? session.userHome };
}
