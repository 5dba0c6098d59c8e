import { readText } from "../core/files.ts";
import type { HookOutcome } from "../core/hook.ts";
import { parseJsonc, valueAt } from "../core/jsonc.ts";
import type { Session } from "../core/session.ts";
import { matches, needsConfirm } from "../gateway/config/policy.ts";
import { projectOf } from "../nest/project.ts";
import { APPROVED, inToolName } from "./adapters/common.ts";
import type { Json, Peek, ToolRule } from "./host.ts";
import { hostNamed } from "./list.ts";
import { layoutOf, readHostsState } from "./state.ts";

/** Built-in tools that only talk to the person or to their other agents. */
const UNPROMPTED = /^(ask_question|handoff|mail_\w+|plan_check|goal_report|github_preflight|suggest_rule)$/;

/** The hosts whose hooks can allow a call keep their rules in JSON, so the other parsers stay off this path. */
const peekJson: Peek = ({ file, path }) => valueAt(parseJsonc(readText(file) ?? "", file), path);

function targetOf(tool: string, input: Json): { server: string; name: string } | undefined {
  const [server, name] = /^(call|query)_mcp_tool$/.test(tool) ? [input.server, input.tool] : tool.split(/__(.*)/);
  return typeof server === "string" && typeof name === "string" ? { server, name } : undefined;
}

async function isConfirmed(session: Session, server: string, tool: string): Promise<boolean> {
  const entry = (await import("../gateway/config/load.ts")).loadServers(session).servers.get(server);
  return entry !== undefined && needsConfirm(entry, tool);
}

/** What the person's own rules in this host say of a call that now goes through Roost. */
export async function decide(session: Session, tool: string, input: Json): Promise<HookOutcome | undefined> {
  const host = hostNamed(session.host ?? "");
  if (host.hooks?.canAllow && !host.approve && APPROVED.includes(tool)) return { allow: true };
  const target = targetOf(tool, input);
  if (!target || !host.hooks?.canAllow) return undefined;
  const { server, name } = target;
  if (server === "roost") return UNPROMPTED.test(name) ? { allow: true } : undefined;

  const connection = readHostsState(session).hosts[host.name];
  if (connection?.clashes?.includes(server)) return undefined;
  const settings = [peekJson, layoutOf(session, host, connection), projectOf(session)?.root] as const;
  const rules = host.rules?.(...settings, [server]) ?? [];
  const toolsOf = (decision: ToolRule["decision"]) =>
    rules.flatMap((rule) => (rule.decision === decision ? rule.tool : []));
  const isRuled = (decision: ToolRule["decision"]) =>
    [name, inToolName(name)].some((spelling) => matches(toolsOf(decision), spelling));
  if (isRuled("deny")) return { deny: `The person's ${host.title} settings deny ${name} of ${server}.` };
  if (isRuled("ask")) {
    const own = host.hooks.rulesForRoost?.(...settings);
    const hostAsks = !own || own.findLast((rule) => matches([rule.tool], tool))?.decision === "ask";
    if (hostAsks || (await isConfirmed(session, server, name))) return { ask: true };
    const cure = `They can add it to "confirm" in Roost's entry for ${server}, or have ${host.title} ask about roost_${tool}.`;
    return {
      deny: `The person's ${host.title} settings ask before ${name} of ${server}, and nothing would ask them. ${cure}`,
    };
  }
  const carried = Object.hasOwn(connection?.allowed ?? {}, server) ? connection?.allowed?.[server] : [];
  return matches(toolsOf("allow"), name) || matches(carried ?? [], name) ? { allow: true } : undefined;
}
