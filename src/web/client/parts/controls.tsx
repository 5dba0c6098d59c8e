import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { figure, languageOf } from "../format.ts";
import { useKeys } from "../keys.ts";
import { Notice } from "./layout.tsx";

interface ButtonProps {
  onClick(): unknown;
  kind?: "primary" | "ghost" | "danger";
  /** A key that presses it. */
  shortcut?: string;
  children: ComponentChildren;
}

/** The key that works a control, which says so itself to a screen reader. */
export function Key({ name }: { name: string }) {
  return (
    <span aria-hidden="true" class="key">
      {name}
    </span>
  );
}

function Shortcut({ name, press }: { name: string; press(): void }) {
  useKeys({ [name]: press });
  return <Key name={name} />;
}

/** It cannot be pressed again until its work is done. It is never `disabled`, which would drop the focus. */
export function Button({ onClick, kind, shortcut, children }: ButtonProps) {
  const [busy, setBusy] = useState(false);
  async function press(): Promise<void> {
    if (busy) return;
    setBusy(true);
    await onClick();
    setBusy(false);
  }
  return (
    <button type="button" class={kind} aria-disabled={busy} aria-keyshortcuts={shortcut} onClick={press}>
      {children}
      {shortcut && <Shortcut name={shortcut} press={press} />}
    </button>
  );
}

interface Choosing<T extends string> {
  label: string;
  value: T | undefined;
  onChange(value: T): unknown;
}

export function Select({ label, value, options, onChange }: Choosing<string> & { options: [string, string][] }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} value={value ?? ""} onChange={(event) => onChange(event.currentTarget.value)}>
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

export function Switch<T extends string>({ label, value, options, onChange }: Choosing<T> & { options: readonly T[] }) {
  return (
    <fieldset class="switch" aria-label={label}>
      {options.map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {option}
        </button>
      ))}
    </fieldset>
  );
}

interface EditorProps {
  label: string;
  initial: string;
  verb: string;
  /** Returns whether it was saved. If not, the words stay. */
  save(text: string): Promise<boolean>;
  close(): void;
}

export function Editor({ label, initial, verb, save, close }: EditorProps) {
  const [text, setText] = useState(initial);
  const begunWith = useRef(initial).current;
  const area = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => area.current?.focus(), []);
  const submit = async () => (await save(text)) && close();
  function onKeyDown(event: KeyboardEvent): void {
    // An input method uses these keys too.
    if (event.isComposing) return;
    if (event.key === "Escape") close();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) void submit();
  }
  return (
    <div class="stack tight">
      <textarea
        ref={area}
        aria-label={label}
        lang={languageOf(text)}
        rows={3}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {initial !== begunWith && initial !== text.trim() && (
        <Notice tone="warn" text={`It was changed while you typed, and your words will replace this:\n${initial}`} />
      )}
      <div class="actions">
        <Button kind="primary" onClick={submit}>
          {verb}
        </Button>
        <Button onClick={close}>Cancel</Button>
        <span class="quiet small wide-only">Ctrl+Enter to {verb.toLowerCase()}, Esc to cancel</span>
      </div>
    </div>
  );
}

export const PAGE_SIZE = 50;

export function Pager({ offset, total, onChange }: { offset: number; total: number; onChange(offset: number): void }) {
  if (total <= PAGE_SIZE && offset === 0) return null;
  const end = Math.min(offset + PAGE_SIZE, total);
  return (
    <div class="pager">
      <span class="quiet small">{`${figure(Math.min(offset + 1, end))}–${figure(end)} of ${figure(total)}`}</span>
      {offset > 0 && <Button onClick={() => onChange(Math.max(0, offset - PAGE_SIZE))}>Previous</Button>}
      {end < total && <Button onClick={() => onChange(end)}>Next</Button>}
    </div>
  );
}

/** A list that is all in hand, a page at a time. */
export function Paged<T>({ items, children }: { items: T[]; children(items: T[]): ComponentChildren }) {
  const [wanted, setOffset] = useState(0);
  const offset = wanted < items.length ? wanted : 0;
  return (
    <>
      {children(items.slice(offset, offset + PAGE_SIZE))}
      <Pager offset={offset} total={items.length} onChange={setOffset} />
    </>
  );
}
