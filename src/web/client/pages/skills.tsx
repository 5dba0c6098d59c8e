import type { ResultOf } from "../../operations.ts";
import { act, useData } from "../api.ts";
import { counted, figure, lastPart, place, withTilde } from "../format.ts";
import { Button, Paged, Select, Switch } from "../parts/controls.tsx";
import { Card, Empty, Folded, Page, Show, Tabbed, Tag } from "../parts/layout.tsx";
import { Prose } from "../parts/text.tsx";
import { href, route, setQuery } from "../route.ts";
import { Whole } from "./search.tsx";

const STATES = ["on", "lazy", "off"] as const;

function PluginRow({ plugin }: { plugin: ResultOf<"plugin list">[number] }) {
  const { name, description, global, state, skills, tokens, costs } = plugin;
  const change = (global: boolean) => (next: (typeof STATES)[number]) =>
    act(
      `plugin ${next}`,
      { plugin: name, global },
      `${name} is ${next} ${global ? "everywhere" : "in this workspace"}.`,
    );
  return (
    <tr>
      <th scope="row">
        <a href={href("skills", { tab: "library", plugin: name })}>{name}</a>{" "}
        <span class="quiet small">{counted(skills, "skill")}</span>
        <Prose class="quiet small clamp" text={description ?? ""} />
      </th>
      <td data-label="Everywhere">
        <Switch label={`${name} everywhere`} value={global} options={STATES} onChange={change(true)} />
      </td>
      {place.value?.workspace && (
        <td data-label="This workspace">
          <Switch label={`${name} in this workspace`} value={state} options={STATES} onChange={change(false)} />
        </td>
      )}
      <td data-label="Tokens" class="number">
        {figure(tokens)}
        <div class="quiet small">
          {tokens === costs.on ? `${figure(costs.lazy)} if lazy` : `${figure(costs.on)} if on`}
        </div>
      </td>
    </tr>
  );
}

function Activation() {
  const plugins = useData("plugin list", {}, "skills", "state");
  const workspace = place.value?.workspace;
  const total = plugins.data?.reduce((sum, { tokens }) => sum + tokens, 0);
  return (
    <Card
      title="Plugins"
      about="On lists a plugin's skills in the context, lazy leaves them to search, and off hides them."
      actions={total !== undefined && <Tag>{counted(total, "resident token")}</Tag>}
    >
      <Show of={plugins}>
        {(rows) => (
          <table>
            <thead>
              <tr>
                <th>Plugin</th>
                <th>Everywhere</th>
                {workspace && <th>In {lastPart(workspace)}</th>}
                <th class="number">Tokens</th>
              </tr>
            </thead>
            <tbody>
              {rows.map((plugin) => (
                <PluginRow key={plugin.name} plugin={plugin} />
              ))}
            </tbody>
          </table>
        )}
      </Show>
    </Card>
  );
}

function SkillRow({ skill: { ref, name, description, plugin, state } }: { skill: ResultOf<"skill list">[number] }) {
  const summary = (
    <>
      <div class="grow">
        <strong>{name}</strong> <span class="quiet small">{plugin}</span>
        <Prose class="quiet clamp" text={description} />
      </div>
      <Tag tone={state === "hub" || state === "on" ? "good" : "plain"}>{state}</Tag>
    </>
  );
  return (
    <Folded summary={summary}>
      <Whole of={ref} />
    </Folded>
  );
}

function Library() {
  const skills = useData("skill list", {}, "skills", "state");
  const { plugin } = route.value.query;
  const homes = new Set([...(skills.data ?? []).map((skill) => skill.plugin ?? "hub"), ...(plugin ? [plugin] : [])]);
  const shown = (skills.data ?? []).filter((skill) => !plugin || (skill.plugin ?? "hub") === plugin);
  return (
    <>
      <div class="filters">
        <Select
          label="Plugin"
          value={plugin}
          options={[["", "All"], ...[...homes].map((one): [string, string] => [one, one])]}
          onChange={(plugin) => setQuery({ plugin })}
        />
        {skills.data && <span class="quiet total">{counted(shown.length, "skill")}</span>}
      </div>
      <div class="card">
        <Show of={skills}>
          {() =>
            shown.length === 0 ? (
              <Empty
                icon="skills"
                title="No skills can be reached here"
                hint="A plugin that is off hides its skills."
              />
            ) : (
              <Paged key={plugin} items={shown}>
                {(page) => (
                  <ul class="rows">
                    {page.map((skill) => (
                      <SkillRow key={skill.ref} skill={skill} />
                    ))}
                  </ul>
                )}
              </Paged>
            )
          }
        </Show>
      </div>
    </>
  );
}

function Overlap() {
  const overlap = useData("skill overlap", {}, "skills", "state");
  return (
    <Card
      title="Skills that compete"
      about="An agent may pick either. Say in each description what sets it apart, or switch one off."
    >
      <Show of={overlap}>
        {({ pairs, skills, total }) =>
          total === 0 ? (
            <Empty icon="check" title={`No descriptions compete among ${counted(skills, "skill")}`} />
          ) : (
            <ul class="rows">
              {pairs.map(({ a, b, score, shared }) => (
                <li key={`${a} ${b}`} class="spread">
                  <div class="grow stack tight">
                    <p>
                      <strong>{a}</strong> and <strong>{b}</strong>
                    </p>
                    <div class="meta">
                      {shared.map((word) => (
                        <Tag key={word}>{word}</Tag>
                      ))}
                    </div>
                  </div>
                  <Tag tone="warn">{Math.round(score * 100)}% alike</Tag>
                </li>
              ))}
              {total > pairs.length && <li class="quiet">These are the closest of {counted(total, "pair")}.</li>}
            </ul>
          )
        }
      </Show>
    </Card>
  );
}

function Lint() {
  const lint = useData("skill lint", {}, "skills");
  const fixable = lint.data?.findings.filter(({ fixable }) => fixable).length ?? 0;
  const fix = () =>
    act("skill fix", { fix: true }, ({ fixed }) => ({ text: `Mended ${counted(fixed.length, "file")}.` }));
  return (
    <Card
      title="Lint"
      about="The nest's skills and this project's"
      actions={
        fixable > 0 && (
          <Button kind="primary" onClick={fix}>
            Mend {fixable}
          </Button>
        )
      }
    >
      <Show of={lint}>
        {({ skills, findings }) =>
          skills === 0 ? (
            <Empty
              icon="skills"
              title="No skills of your own yet"
              hint="Add some with `roost skill add`, or write one with `roost skill new`."
            />
          ) : findings.length === 0 ? (
            <Empty icon="check" title={`No faults in ${counted(skills, "skill")}`} />
          ) : (
            <Paged items={findings}>
              {(page) => (
                <ul class="rows">
                  {page.map(({ file, line, rule, message, cure }, at) => (
                    <li key={at} class="note">
                      <Prose text={`${message} ${cure}`} />
                      <div class="meta">
                        <Tag tone={rule === "host-key" ? "plain" : "bad"}>{rule}</Tag> {withTilde(file)}:{line}
                      </div>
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

export function Skills() {
  return (
    <Page title="Skills" about="What your agents know how to do">
      <Tabbed
        page="skills"
        tabs={{ Activation: <Activation />, Library: <Library />, Overlap: <Overlap />, Lint: <Lint /> }}
      />
    </Page>
  );
}
