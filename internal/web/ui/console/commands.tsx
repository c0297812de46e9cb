import { signal, useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, type Tone } from "../shared/controls.js";
import { Dialog } from "../shared/dialog.js";
import { Icon } from "../shared/icon.js";
import { Notice } from "../shared/panels.js";
import { operator, Refusal } from "./api.js";
import { service } from "./service.js";
import { sentence } from "./words.js";

interface News {
  readonly tone: Tone;
  readonly text: string;
}

const TOAST_MS = 6000;
const MOST_TOASTS = 4;
const toasts = signal<readonly News[]>([]);

function dismiss(news: News): void {
  toasts.value = toasts.value.filter((other) => other !== news);
}

/** Good news goes by itself. Other news stays until it is dismissed, and good news never takes its place. */
export function announce(text: string, tone: Tone = "good"): void {
  const news = { tone, text };
  const kept = toasts.value.filter((other) => other.tone !== "good" && other.text !== text);
  toasts.value = [...kept.slice(-MOST_TOASTS), news];
  if (tone === "good") setTimeout(() => dismiss(news), TOAST_MS);
}

export function Toasts() {
  return (
    <div role="status" id="toast">
      {toasts.value.map((news) => (
        <div key={news.text} class={`toast ${news.tone}`}>
          <Icon name={news.tone === "good" ? "check" : "alert"} />
          <p>{news.text}</p>
          <Button kind="icon" small aria-label="Dismiss" onClick={() => dismiss(news)}><Icon name="close" /></Button>
        </div>
      ))}
    </div>
  );
}

/** The command that waits for the operator to say who they are. */
const unsigned = signal<(() => void) | undefined>(undefined);

export function NamePrompt() {
  const command = unsigned.value;
  const close = () => (unsigned.value = undefined);
  return command && <Confirm title="Who gives this command?" verb="Continue" command={command} onClose={close}>{null}</Confirm>;
}

/**
 * Runs one command at a time, and none without a name for the audit list.
 * A busy button is not disabled, because it would lose the focus.
 */
export function useCommand(onRefusal = (why: string) => announce(why, "bad")): readonly [busy: boolean, run: (command: () => Promise<void>) => void] {
  const busy = useSignal(false);
  const run = (command: () => Promise<void>) => {
    if (busy.value) return;
    if (!operator.value.trim()) {
      unsigned.value = () => run(command);
      return;
    }
    busy.value = true;
    void command().catch((error: unknown) => onRefusal(sentence(Refusal.of(error).message))).finally(() => {
      busy.value = false;
      void service.refresh();
    });
  };
  return [busy.value, run];
}

/** The trimmed text of a form's field, by its name. */
export type Fields = (name: string) => string;

export function fieldsOf(form: HTMLFormElement): Fields {
  const data = new FormData(form);
  return (name) => {
    const value = data.get(name);
    return typeof value === "string" ? value.trim() : "";
  };
}

interface ConfirmProps {
  readonly title: string;
  readonly verb: string;
  readonly grave?: boolean;
  readonly command: (fields: Fields) => Promise<void> | void;
  readonly onClose: () => void;
  readonly children: ComponentChildren;
}

/** Asks who is giving a command, and stays open if it is refused. If it has been closed by then, a toast says so. */
export function Confirm({ title, verb, grave, command, onClose, children }: ConfirmProps) {
  const refusal = useSignal("");
  const open = useRef(true);
  useLayoutEffect(() => () => void (open.current = false), []);
  const [busy, run] = useCommand((why) => {
    if (open.current) refusal.value = why;
    else announce(`“${verb}” failed. ${why}`, "bad");
  });
  const submit = (form: HTMLFormElement) => run(async () => {
    await command(fieldsOf(form));
    if (open.current) onClose();
  });
  return (
    <Dialog title={title} onClose={onClose}>
      <form class={grave ? "grave" : undefined} onSubmit={(event) => { event.preventDefault(); submit(event.currentTarget); }}>
        {children}
        <NameField />
        {refusal.value && <Notice tone="bad" icon="alert">{refusal.value}</Notice>}
        <footer>
          <Button onClick={onClose}>Cancel</Button>
          <Button kind="primary" type="submit" aria-disabled={busy}>{verb}</Button>
        </footer>
      </form>
    </Dialog>
  );
}

export function NameField() {
  return (
    <label class="field">
      Your name
      <input
        class="input" name="by" required pattern=".*\S.*" maxLength={100} autocomplete="name" placeholder="For the audit list"
        value={operator.value} onInput={(event) => (operator.value = event.currentTarget.value)}
      />
    </label>
  );
}

export function ReasonField({ hint, initial }: { readonly hint: string; readonly initial?: string }) {
  return (
    <label class="field">
      Reason
      <input class="input" name="reason" required pattern=".*\S.*" maxLength={500} autocomplete="off" placeholder={hint} defaultValue={initial} />
    </label>
  );
}
