import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { Badge, Button } from "../shared/controls.js";
import { Card, Empty } from "../shared/panels.js";
import { get, post } from "./api.js";
import { useCommand } from "./commands.js";
import { useCoverage } from "./coverage.js";
import { Decisions, RULINGS, Spellings } from "./decisions.js";
import { Heading, Loaded, More, PAGE } from "./parts.js";
import { sparingly, usePoll } from "./poll.js";
import type { Decision, Review, Source, Suggestion } from "./replies.js";
import { capital, figure, startTime } from "./words.js";

function Side({ source }: { readonly source: Source }) {
  const { key, home, away, name, sport, league, start, date, venue } = source;
  const coverage = useCoverage({ event: key });
  return (
    <div class="side">
      <code class="muted">{key}</code>
      <strong>{home && away ? <>{home} <span class="muted">v</span> {away}</> : name ?? "No name"}</strong>
      <span class="muted">{[league, venue, sport && capital(sport), start ? startTime.format(start) : date].filter(Boolean).join(" · ")}</span>
      <p class="side-prices">
        {coverage?.prices?.slice(0, 4).map((offer) => <span key={offer.name}>{offer.name} <b class="figure">{Number(offer.price).toFixed(2)}</b></span>) ??
          <span class="muted">{coverage ? "No price for the winner" : "…"}</span>}
      </p>
    </div>
  );
}

interface PairProps {
  readonly suggestion: Suggestion;
  readonly decision: Decision | undefined;
  readonly onChange: () => Promise<void>;
}

function Pair({ suggestion: { id, source, target, ruling, why, agreed }, decision, onChange }: PairProps) {
  const [busy, run] = useCommand();
  const row = useRef<HTMLLIElement>(null);
  const remember = useSignal(false);
  const decide = (chosen: "accept" | "reject") => run(async () => {
    await post(`map/${chosen}`, { ids: [id], remember: chosen === "accept" && remember.value });
    await onChange();
    row.current?.focus();
  });
  return (
    <li class="pair" ref={row} tabIndex={-1} data-key={id}>
      <p>{capital(why)} {ruling === "swapped" && <Badge tone="warn">Home and away swapped</Badge>}</p>
      {agreed && <p class="muted">In favour: {agreed}</p>}
      <Side source={source} />
      <Side source={target} />
      <div class="pair-actions" aria-live="polite">
        {decision ? <Badge tone={decision.ruling === "different" ? "neutral" : "good"} dot>{RULINGS[decision.ruling]}</Badge> : (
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

function decisionOn({ source, target }: Suggestion, decisions: readonly Decision[]): Decision | undefined {
  const keys = [source.key, target.key];
  return decisions.find((decision) => keys.includes(decision.source) && keys.includes(decision.target));
}

/** Keeps each row in its place while its decision stands, so that a second click cannot land on another pair. */
function inPlace(shown: readonly Suggestion[], { suggestions, decisions }: Review): Suggestion[] {
  const pairOf = ({ source, target }: Suggestion) => [source.key, target.key].sort().join("\n");
  const fresh = new Map(suggestions.map((suggestion) => [pairOf(suggestion), suggestion]));
  const kept = shown.flatMap((old) => fresh.get(pairOf(old)) ?? (decisionOn(old, decisions) ? old : []));
  for (const old of shown) fresh.delete(pairOf(old));
  return [...kept, ...fresh.values()];
}

export function MatchingView() {
  const most = useSignal(PAGE);
  const poll = usePoll<Review & { readonly rows: readonly Suggestion[] }>(async (last) => {
    const review = await get<Review>("map/review");
    return { ...review, rows: inPlace(last?.rows ?? [], review) };
  }, sparingly);
  const review = poll.value.value;
  const refresh = () => poll.refresh();
  return (
    <>
      <Heading title="Matching">Pairs that may be one event stay apart until you decide. Accept only if they are the same game.</Heading>
      <Card title="Review queue" id="queue" tools={review && <span class="muted">{figure(review.suggestions.length)} waiting</span>}>
        <Loaded poll={poll}>
          {({ rows, decisions }) => rows.length === 0 ? <Empty icon="check" title="Nothing waits for review">Pairs that matching is unsure of appear here.</Empty> : (
            <>
              <ul>{rows.slice(0, most.value).map((pair) => <Pair key={pair.id} suggestion={pair} decision={decisionOn(pair, decisions)} onChange={refresh} />)}</ul>
              <More shown={most} total={rows.length} />
            </>
          )}
        </Loaded>
      </Card>
      {review && <Decisions review={review} onChange={refresh} />}
      {review && review.spellings.length > 0 && <Spellings spellings={review.spellings} onChange={refresh} />}
    </>
  );
}
