import type * as z from "zod";
import { performWithUpkeep } from "../app/upkeep.ts";
import { type Action, perform } from "../core/action.ts";
import type { Session } from "../core/session.ts";

/** What the page can ask for. `Input` is for the page's types alone: the input is checked when it arrives. */
export type Operation<Input, Result> = ((input: object, session: Session) => Promise<Result>) & { takes?: Input };

/** One of the command line's actions, with only the named keys of its input. */
export function expose<Input extends z.ZodObject, Result, Key extends keyof z.input<Input> = never>(
  action: Action<Input, Result>,
  ...keys: Key[]
): Operation<Pick<z.input<Input>, Key>, Result> {
  return (input, session) => {
    const allowed = Object.fromEntries(Object.entries(input).filter(([key]) => keys.includes(key as Key)));
    // A page reads again at each change, so its reads must not set off a sync.
    return (action.readOnly ? perform : performWithUpkeep)(action, allowed, session) as Promise<Result>;
  };
}

/** What only the dashboard needs: data joined for a page, or an answer that is the person's to give. */
export function define<Input extends z.ZodObject, Result>(
  input: Input,
  run: Action<Input, Result>["run"],
): Operation<z.input<Input>, Result> {
  return (given, session) => perform({ name: "", description: "", input, run, text: () => "" }, given, session);
}
