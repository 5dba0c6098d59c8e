import type { ResultOf } from "../../operations.ts";
import { act, useData } from "../api.ts";
import { counted, duration, figure } from "../format.ts";
import { Switch } from "../parts/controls.tsx";
import { Empty, Notice, Page, Show, Tag } from "../parts/layout.tsx";
import { href } from "../route.ts";

export type ServerRow = ResultOf<"servers">["servers"][number];

const TONES = { running: "good", idle: "plain", fault: "bad", disabled: "plain" } as const;

export const StateTag = ({ state }: Pick<ServerRow, "state">) => <Tag tone={TONES[state]}>{state}</Tag>;

export function latency({ latenciesMs }: ServerRow, share: number): string {
  const ms = latenciesMs.toSorted((a, b) => a - b)[Math.ceil(latenciesMs.length * share) - 1];
  return ms === undefined ? "–" : duration(ms);
}

export function EagerSwitch({ server: { name, eagerTools, tools, state } }: { server: ServerRow }) {
  if (state === "disabled" || tools === undefined) return null;
  const value = eagerTools === 0 ? "lazy" : eagerTools === tools ? "eager" : undefined;
  const change = (mode: string) =>
    act("server eager", { server: name, eager: mode === "eager" }, `${name} is now ${mode}.`);
  return <Switch label={`Loading of ${name}`} value={value} options={["lazy", "eager"]} onChange={change} />;
}

export function costOf({ tools, eagerTools, tokens, tokensIfEager }: ServerRow): string {
  if (tools === undefined) return "Not listed yet";
  if (eagerTools === 0) return `${figure(tokensIfEager)} if eager`;
  return eagerTools < tools ? `${figure(tokens)} for ${counted(eagerTools, "eager tool")}` : `${figure(tokens)} a turn`;
}

function Row({ server }: { server: ServerRow }) {
  const { name, tier, state, tools, calls, failures } = server;
  return (
    <tr>
      <th scope="row">
        <a href={href("servers", { name })}>{name}</a>
        <div class="meta">{[tier, tools !== undefined && counted(tools, "tool")].filter(Boolean).join(" · ")}</div>
      </th>
      <td data-label="State">
        <StateTag state={state} />
      </td>
      <td data-label="Calls" class="number">
        {figure(calls)}
        {failures > 0 && <div class="small bad-text">{figure(failures)} failed</div>}
      </td>
      <td data-label="Median" class="number">
        {latency(server, 0.5)}
      </td>
      <td data-label="Tokens" class={`number ${server.tokens > 0 ? "" : "quiet"}`}>
        {costOf(server)}
      </td>
      <td class="number">
        <EagerSwitch server={server} />
      </td>
    </tr>
  );
}

export function Servers() {
  const list = useData("servers", {}, "state", "calls", "skills");
  return (
    <Page title="Servers" about="A lazy server is found by search. An eager one is sent with every turn.">
      <Show of={list}>
        {({ servers, waiting, problems }) => (
          <div class="stack">
            {problems.map((problem) => (
              <Notice key={problem} text={problem} />
            ))}
            {waiting > 0 && (
              <p class="notice warn">
                {counted(waiting, "server")} cannot run yet. <a href={href("review")}>Review and trust</a>
              </p>
            )}
            <div class="card">
              {servers.length === 0 ? (
                <Empty
                  icon="servers"
                  title="No servers yet"
                  hint="Bring in your hosts' servers with `roost import`, or add one with `roost server add`."
                />
              ) : (
                <table>
                  <thead>
                    <tr>
                      <th>Server</th>
                      <th>State</th>
                      {["Calls", "Median latency", "Resident tokens", "Loading"].map((head) => (
                        <th key={head} class="number">
                          {head}
                        </th>
                      ))}
                    </tr>
                  </thead>
                  <tbody>
                    {servers.map((server) => (
                      <Row key={server.name} server={server} />
                    ))}
                  </tbody>
                </table>
              )}
            </div>
          </div>
        )}
      </Show>
    </Page>
  );
}
