import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { questions, toast } from "../api.ts";
import { withTilde } from "../format.ts";
import { useStore } from "../store.ts";
import { Button, Key } from "./controls.tsx";
import { Icon } from "./icon.tsx";
import { Exact, Prose } from "./text.tsx";

const TOAST_MS = 8000;

function Question({ question, detail, answer }: (typeof questions.value)[number]) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = (word: string) => dialog.current?.close(word);
  return (
    <dialog
      ref={dialog}
      aria-labelledby="question"
      onClose={() => answer(dialog.current?.returnValue === "y")}
      onKeyDown={({ key, ctrlKey, metaKey }) => (key === "y" || key === "n") && !ctrlKey && !metaKey && close(key)}
    >
      <div class="stack">
        <h2 id="question">{withTilde(question)}</h2>
        {detail && <Exact label="What you are asked about" text={detail} />}
        <div class="actions end">
          <button type="button" aria-keyshortcuts="n" onClick={() => close("n")}>
            No
            <Key name="n" />
          </button>
          <button type="button" class="primary" aria-keyshortcuts="y" onClick={() => close("y")}>
            Yes
            <Key name="y" />
          </button>
        </div>
      </div>
    </dialog>
  );
}

export function Overlays() {
  const [asked] = useStore(questions);
  const shown = useStore(toast);
  const dismiss = () => (toast.value = undefined);
  useEffect(() => {
    const timer = shown?.failed || shown?.working ? undefined : setTimeout(dismiss, TOAST_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <>
      {asked && <Question key={asked.id} {...asked} />}
      <div class="toasts" role="status">
        {shown && (
          <div class={`toast ${shown.failed ? "bad" : ""}`}>
            <Prose text={withTilde(shown.text)} />
            {shown.undo && <Button onClick={shown.undo}>Undo</Button>}
            <button type="button" class="ghost" aria-label="Dismiss" onClick={dismiss}>
              <Icon name="close" />
            </button>
          </div>
        )}
      </div>
    </>
  );
}
