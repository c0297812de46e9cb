import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { get, Refusal } from "./api.js";
import { scopeQuery } from "./coverage.js";
import type { Found, Scope } from "./replies.js";
import { capital, scopeKind, sentence, startTime } from "./words.js";

const TYPING_PAUSE_MS = 200;

interface PickerProps {
  readonly label: string;
  readonly onPick: (scope: Scope) => void;
}

/** An ID has a colon and no space before it. It may name what no feed lists yet, or any more. */
function byId(text: string): Found[] | undefined {
  return /^[^\s:]+:\S/.test(text) ? [{ market: text, name: text }, { event: text, name: text }] : undefined;
}

/** Finds an event, a market or a selection by its name or its ID. */
export function Picker({ label, onPick }: PickerProps) {
  const text = useSignal("");
  const answer = useSignal<{ readonly to: string; readonly found: readonly Found[]; readonly failure?: string } | undefined>(undefined);
  const sought = text.value.trim();
  useEffect(() => {
    if (!sought || byId(sought)) return undefined;
    let current = true;
    const timer = setTimeout(() => {
      void get<{ found: Found[] }>(`find?q=${encodeURIComponent(sought)}`)
        .catch((error: unknown) => ({ found: [], failure: sentence(Refusal.of(error).message) }))
        .then((reply) => current && (answer.value = { ...reply, to: sought }));
    }, TYPING_PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [sought]);
  const reply = answer.value?.to === sought ? answer.value : undefined;
  const found = byId(sought) ?? reply?.found ?? [];
  const pick = ({ market, selection, event }: Scope) => onPick({ market, selection, event });
  return (
    <div class="picker">
      <label class="field">
        {label}
        <input
          class="input" name="find" type="search" required maxLength={200} autocomplete="off" autocapitalize="none" spellcheck={false}
          placeholder="A team, a runner, a player or an ID" value={text.value} onInput={(event) => (text.value = event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
      </label>
      {sought && found.length === 0 && <p class="muted" role="status">{reply ? reply.failure ?? "No name on this shard has those words." : "Searching…"}</p>}
      <ul class="found">
        {found.map((item) => (
          <li key={scopeQuery(item)}>
            <button type="button" data-kind={scopeKind(item)} onClick={() => pick(item)}>
              <strong>{item.name ?? item.market ?? item.event}</strong>
              <small class="muted">{[capital(scopeKind(item)), item.league, item.start && startTime.format(item.start)].filter(Boolean).join(" · ")}</small>
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}

/** Leads from an event to one of its markets, or from a market to one of its selections. */
export function Parts({ parts, all, onPick }: { readonly parts: readonly Found[]; readonly all: string; readonly onPick: (scope: Scope) => void }) {
  const pick = (query: string) => {
    const part = parts.find((candidate) => scopeQuery(candidate) === query);
    if (part) onPick({ market: part.market, selection: part.selection });
  };
  return (
    <select class="input" name="part" aria-label="Narrow it down" value="" onChange={(event) => pick(event.currentTarget.value)}>
      <option value="">{all}</option>
      {parts.map((part) => <option key={scopeQuery(part)} value={scopeQuery(part)}>{part.name}</option>)}
    </select>
  );
}
