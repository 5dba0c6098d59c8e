import { useEffect, useId, useRef, useState } from "preact/hooks";
import { parseExact } from "../../../core/exact-json.ts";
import type { ResultOf } from "../../operations.ts";
import { run, useData } from "../api.ts";
import { duration } from "../format.ts";
import { Button, Select } from "../parts/controls.tsx";
import { Card, Empty, Notice, Show, Tag } from "../parts/layout.tsx";
import { Exact, Prose } from "../parts/text.tsx";
import { route, setQuery } from "../route.ts";

type Tool = ResultOf<"tools">[number];

interface Property {
  type?: unknown;
  enum?: unknown;
  description?: unknown;
}

function choicesOf({ type, enum: choices }: Property): unknown[] | undefined {
  return Array.isArray(choices) ? choices : type === "boolean" ? [true, false] : undefined;
}

/** A field that is left empty is not sent. Text that is not JSON goes as a string, for the gateway's check to judge. */
function argumentOf(text: string, property: Property): unknown {
  if (property.type === "string" && !choicesOf(property)) return text;
  try {
    return parseExact(text);
  } catch {
    return text;
  }
}

function Field({ name, property, required }: { name: string; property: Property; required: boolean }) {
  const id = useId();
  const { type, description } = property;
  const choices = choicesOf(property);
  const common = { id, name, required, "aria-describedby": `${id}-about` };
  return (
    <div class="field">
      <label for={id}>
        {name} <span class="quiet">{[type ?? "JSON", required ? "required" : []].flat().join(", ")}</span>
      </label>
      {choices ? (
        <select {...common}>
          <option value="" label=" " />
          {choices.map((choice) => (
            <option key={choice} value={JSON.stringify(choice)}>
              {String(choice)}
            </option>
          ))}
        </select>
      ) : type === "number" || type === "integer" ? (
        <input {...common} type="number" step="any" />
      ) : (
        <textarea
          {...common}
          rows={1}
          spellcheck={false}
          placeholder={type === "array" ? "[…]" : type === "object" ? "{…}" : ""}
        />
      )}
      <p id={`${id}-about`} class="quiet small clamp">
        {typeof description === "string" && description}
      </p>
    </div>
  );
}

/** The one field of a tool whose schema names no arguments. */
const WHOLE = "arguments";

function Form({ server, tool }: { server: string; tool: Tool }) {
  const [outcome, setOutcome] = useState<{ result?: ResultOf<"call">; error?: string; progress?: string }>();
  const call = useRef<AbortController>(undefined);
  useEffect(() => () => call.current?.abort(), []);
  const { properties, required = [] } = tool.inputSchema;
  const fields = (properties ?? { [WHOLE]: { type: "object" } }) as Record<string, Property>;

  async function submit(form: HTMLFormElement): Promise<void> {
    const filled = [...new FormData(form)].filter(([, text]) => text !== "");
    const values = Object.fromEntries(
      filled.map(([name, text]) => [name, argumentOf(String(text), fields[name] ?? {})]),
    );
    const args = (properties ? values : values[WHOLE]) as Record<string, unknown>;
    call.current = new AbortController();
    const { signal } = call.current;
    setOutcome({ progress: "Running…" });
    try {
      const say = (progress: string) => setOutcome({ progress });
      setOutcome({ result: await run("call", { server, tool: tool.name, arguments: args }, { signal, say }) });
    } catch (error) {
      setOutcome({
        error: signal.aborted ? "Cancelled. The server may have acted already." : (error as Error).message,
      });
    }
  }
  const { result, error, progress } = outcome ?? {};
  return (
    <div class="sides">
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (progress === undefined) void submit(event.currentTarget);
        }}
      >
        {tool.description && <Prose class="quiet" text={tool.description} />}
        {Object.entries(fields).map(([name, property]) => (
          <Field key={name} name={name} property={property ?? {}} required={required.includes(name)} />
        ))}
        <div class="actions">
          <button type="submit" class="primary" aria-disabled={progress !== undefined}>
            Run
          </button>
          {progress !== undefined && <Button onClick={() => call.current?.abort()}>Cancel</Button>}
          {!tool.readOnly && <span class="quiet small">This is a real call, and may change things.</span>}
        </div>
      </form>
      <div class="stack tight" aria-live="polite">
        {progress !== undefined && <p class="quiet">{progress}</p>}
        {error && <Notice text={error} />}
        {result && (
          <>
            <div class="meta">
              <Tag tone={result.failed ? "bad" : "good"}>{result.failed ? "error" : "done"}</Tag> in{" "}
              {duration(result.ms)}
            </div>
            <Exact label="Result" text={result.text} />
          </>
        )}
      </div>
    </div>
  );
}

export function NoTools() {
  return <Empty icon="servers" title="No tools are listed" hint="Diagnose starts the server and lists them." />;
}

export function TryTool({ server }: { server: string }) {
  const tools = useData("tools", { server }, "state");
  const tool = tools.data?.find(({ name }) => name === route.value.query.tool) ?? tools.data?.[0];
  const options = (tools.data ?? []).map(({ name }): [string, string] => [name, name]);
  return (
    <Card title="Try a tool">
      <Show of={tools}>
        {() =>
          tool ? (
            <div class="stack">
              <div class="actions">
                <Select label="Tool" value={tool.name} options={options} onChange={(tool) => setQuery({ tool })} />
              </div>
              <Form key={tool.name} server={server} tool={tool} />
            </div>
          ) : (
            <NoTools />
          )
        }
      </Show>
    </Card>
  );
}
