import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { Badge, Button } from "../shared/controls.js";
import { Card, Empty } from "../shared/panels.js";
import { get, post } from "./api.js";
import { useCommand } from "./commands.js";
import { Heading, Loaded } from "./parts.js";
import { usePoll } from "./poll.js";
import type { Source, Suggestion } from "./replies.js";
import { capital, figure } from "./words.js";

const PAGE = 25;
const startTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });

/** The writer visits every event to list the queue, so with many it is asked seldom. */
const sparingly = (tookMs: number) => Math.min(Math.max(5000, 50 * tookMs), 60_000);

type Decision = "accept" | "reject";

function Side({ source }: { readonly source: Source }) {
  const { key, home, away, name, sport, league, start, date, venue } = source;
  return (
    <div class="side">
      <code class="muted">{key}</code>
      <strong>{home && away ? <>{home} <span class="muted">v</span> {away}</> : name ?? "No name"}</strong>
      <span class="muted">{[league, venue, sport && capital(sport), start ? startTime.format(start) : date].filter(Boolean).join(" · ")}</span>
    </div>
  );
}

interface PairProps {
  readonly suggestion: Suggestion;
  readonly decision: Decision | undefined;
  readonly onDecided: (decision: Decision) => void;
}

function Pair({ suggestion: { id, source, target, ruling, why, agreed }, decision, onDecided }: PairProps) {
  const [busy, run] = useCommand();
  const row = useRef<HTMLLIElement>(null);
  const remember = useSignal(false);
  const decide = (chosen: Decision) => run(async () => {
    await post(`map/${chosen}`, { ids: [id], remember: chosen === "accept" && remember.value });
    row.current?.focus();
    onDecided(chosen);
  });
  return (
    <li class="pair" ref={row} tabIndex={-1} data-key={id}>
      <p>{capital(why)} {ruling === "swapped" && <Badge tone="warn">Home and away swapped</Badge>}</p>
      {agreed && <p class="muted">In favour: {agreed}</p>}
      <Side source={source} />
      <Side source={target} />
      <div class="pair-actions" aria-live="polite">
        {decision ? <Badge tone={decision === "accept" ? "good" : "neutral"} dot>{decision === "accept" ? "Accepted: one event" : "Rejected: two events"}</Badge> : (
          <>
            {source.home && (
              <label class="muted">
                <input type="checkbox" name="remember" checked={remember.value} onChange={(event) => (remember.value = event.currentTarget.checked)} /> Remember spellings
              </label>
            )}
            <Button name="reject" aria-disabled={busy} onClick={() => decide("reject")}>Reject</Button>
            <Button name="accept" kind="primary" aria-disabled={busy} onClick={() => decide("accept")}>Accept</Button>
          </>
        )}
      </div>
    </li>
  );
}

/** Keeps each row in its place, even once it is decided, so that a second click cannot land on another pair. */
function inPlace(shown: readonly Suggestion[], queue: readonly Suggestion[], decided: ReadonlyMap<string, Decision>): Suggestion[] {
  const fresh = new Map(queue.map((suggestion) => [suggestion.id, suggestion]));
  const kept = shown.flatMap((old) => fresh.get(old.id) ?? (decided.has(old.id) ? old : []));
  for (const { id } of shown) fresh.delete(id);
  return [...kept, ...fresh.values()];
}

export function MatchingView() {
  const decided = useSignal<ReadonlyMap<string, Decision>>(new Map());
  const most = useSignal(PAGE);
  const poll = usePoll<readonly Suggestion[]>(async (shown = []) => {
    const { suggestions } = await get<{ suggestions: Suggestion[] }>("map/suggestions");
    return inPlace(shown, suggestions, decided.value);
  }, sparingly);
  const waiting = poll.value.value?.filter(({ id }) => !decided.value.has(id)).length;
  return (
    <>
      <Heading title="Matching">Pairs that may be one event stay apart until you decide. Accept only if they are the same game.</Heading>
      <Card title="Review queue" id="queue" tools={waiting !== undefined && <span class="muted">{figure(waiting)} waiting</span>}>
        <Loaded poll={poll}>
          {(pairs) => pairs.length === 0 ? <Empty icon="check" title="Nothing waits for review">Pairs that matching is unsure of appear here.</Empty> : (
            <>
              <ul>
                {pairs.slice(0, most.value).map((pair) => (
                  <Pair key={pair.id} suggestion={pair} decision={decided.value.get(pair.id)} onDecided={(decision) => (decided.value = new Map(decided.value).set(pair.id, decision))} />
                ))}
              </ul>
              {pairs.length > most.value && (
                <div class="pager"><span class="muted">{most.value} of {figure(pairs.length)}</span><Button onClick={() => (most.value += PAGE)}>Show more</Button></div>
              )}
            </>
          )}
        </Loaded>
      </Card>
    </>
  );
}
