import { useLayoutEffect, useRef } from "preact/hooks";
import { act, useData } from "../api.ts";
import { counted, duration, figure, withTilde } from "../format.ts";
import { Button, Paged } from "../parts/controls.tsx";
import { Card, Empty, Figures, Notice, Page, Show, Tabbed, Tag } from "../parts/layout.tsx";
import { Prose, When } from "../parts/text.tsx";
import { href } from "../route.ts";
import { costOf, EagerSwitch, latency, type ServerRow, StateTag } from "./servers.tsx";
import { NoTools, TryTool } from "./try-tool.tsx";

const LOG_LINES = 300;

function Log({ server }: { server: string }) {
  const lines = useData("server logs", { server, lines: LOG_LINES }, "calls").data?.lines;
  const box = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (box.current && following.current) box.current.scrollTop = box.current.scrollHeight;
  }, [lines]);
  function onScroll({
    currentTarget: { scrollTop, clientHeight, scrollHeight },
  }: {
    currentTarget: HTMLElement;
  }): void {
    following.current = scrollTop + clientHeight >= scrollHeight - 4;
  }
  if (lines?.length === 0)
    return <Empty icon="servers" title="Nothing is logged yet" hint="The server starts at its first call." />;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <div class="exact log" role="log" aria-label="Log" aria-live="off" tabIndex={0} ref={box} onScroll={onScroll}>
      {lines?.map((line, at) => {
        const [, time, kind, text] = /^(\d{4}-\S+Z) (\w+) (.*)$/s.exec(line) ?? ["", "", "", line.trimStart()];
        return (
          <div key={at} class={kind === "fault" ? "bad-text" : ""}>
            <span class="quiet" title={time}>
              {time && new Date(time).toLocaleTimeString("en-GB")}
            </span>
            <span class="quiet">{kind}</span>
            <span>{text}</span>
          </div>
        );
      })}
    </div>
  );
}

function Latencies({ values }: { values: number[] }) {
  const most = Math.max(...values);
  return (
    <div
      class="spark"
      role="img"
      aria-label={`The last ${counted(values.length, "call")}; the slowest took ${duration(most)}`}
    >
      {values.map((ms, at) => (
        <i key={at} title={duration(ms)} style={{ height: `${(100 * ms) / most}%` }} />
      ))}
    </div>
  );
}

function Activity({ server }: { server: ServerRow }) {
  const { name, calls, failures, lastCall, latenciesMs } = server;
  return (
    <div class="stack">
      <Card title="Calls" about="By all agents on this machine">
        <Figures
          figures={[
            ["Calls", figure(calls)],
            ["Failed", figure(failures)],
            ["Median", latency(server, 0.5)],
            ["95th percentile", latency(server, 0.95)],
            ["Last call", lastCall ? <When key="last" time={lastCall} /> : "–"],
          ]}
        />
        {latenciesMs.length > 1 && <Latencies values={latenciesMs} />}
      </Card>
      <Card title="Live log">
        <Log server={name} />
      </Card>
    </div>
  );
}

function Tools({ server }: { server: ServerRow }) {
  const tools = useData("tools", { server: server.name }, "state");
  const toggle = (tool: string, eager: boolean) =>
    act("server eager", { server: server.name, tool, eager }, `${tool} is now ${eager ? "eager" : "lazy"}.`);
  return (
    <Card
      title="Tools"
      about={`Resident tokens: ${costOf(server).toLowerCase()}`}
      actions={<EagerSwitch server={server} />}
    >
      <Show of={tools}>
        {(all) =>
          all.length === 0 ? (
            <NoTools />
          ) : (
            <Paged items={all}>
              {(shown) => (
                <ul class="rows">
                  {shown.map(({ name, description = "", tokens, eager, readOnly }) => (
                    <li key={name} class="spread">
                      <div class="grow">
                        <a href={href("servers", { name: server.name, tab: "try", tool: name })}>{name}</a>{" "}
                        {readOnly && <Tag>read-only</Tag>}
                        <Prose class="quiet clamp" text={description} />
                      </div>
                      <span class="quiet small">{counted(tokens, "token")}</span>
                      <label class="check">
                        <input
                          type="checkbox"
                          checked={eager}
                          aria-label={`${name} is eager`}
                          onChange={() => toggle(name, !eager)}
                        />{" "}
                        eager
                      </label>
                    </li>
                  ))}
                </ul>
              )}
            </Paged>
          )
        }
      </Show>
    </Card>
  );
}

export function Server({ name }: { name: string }) {
  const list = useData("servers", {}, "state", "calls");
  const server = list.data?.servers.find((one) => one.name === name);
  const diagnose = () =>
    act("server refresh", { server: [name] }, ([probe]) => ({
      text: probe?.state === "ok" ? `${name} works: ${probe.message}.` : [probe?.message, probe?.cure].join("\n"),
      failed: probe?.state !== "ok",
    }));
  const actions = server && (
    <>
      <StateTag state={server.state} />
      {server.state !== "disabled" && <Button onClick={diagnose}>Diagnose</Button>}
    </>
  );
  return (
    <Page title={name} about={server && withTilde(server.launch)} actions={actions}>
      <Show of={list}>
        {() =>
          server ? (
            <>
              {server.fault && <Notice text={server.fault} />}
              <Tabbed
                page="servers"
                tabs={{
                  Activity: <Activity server={server} />,
                  ...(server.state !== "disabled" && {
                    Tools: <Tools server={server} />,
                    Try: <TryTool server={name} />,
                  }),
                }}
              />
            </>
          ) : (
            <Empty icon="servers" title="There is no such server here" />
          )
        }
      </Show>
    </Page>
  );
}
