import "./slip.css";
import type { Outcome, Verdict } from "@oddspine/client";
import { Button, Segmented } from "../shared/controls.js";
import { Icon } from "../shared/icon.js";
import { Empty, Notice } from "../shared/panels.js";
import { accept, type Answer, changeSlip, check, flaw, isMultiple, MOST_LEGS, removeLeg, type Review, review, slip } from "./bets.js";
import { oddsOf, showOdds, showPrice } from "./odds.js";
import { replay, session } from "./session.js";

const KINDS = [["singles", "Singles"], ["multiple", "Multiple"]] as const;

const OUTCOMES: Partial<Record<string, string>> = {
  ok: "the price stood",
  unknown_market: "there is no such market",
  unknown_selection: "there is no such selection",
  closed: "the market is closed",
  suspended: "it is suspended",
  expired: "the feed has shown no sign of life in time",
  stale_revision: "more than the price has changed since you picked it",
  no_price: "nothing is on offer",
  price_changed: "the price has changed",
  no_size: "less than your stake is on offer",
  same_market: "another leg is on the same market",
} satisfies Record<Outcome, string>;

export function Slip() {
  const { legs, kind, answer } = slip.value;
  const reviews = legs.map(review);
  return (
    <div class="slip">
      {legs.length > 1 && <Segmented id="kind" label="Kind of bet" value={kind} options={KINDS} onChange={(kind) => changeSlip({ kind })} />}
      {legs.length > 0
        ? <ul class="legs">{reviews.map((leg) => <LegCard key={leg.leg.key} {...leg} />)}</ul>
        : <Empty icon="slip" title="Nothing on the slip">Pick a price, and ask whether a bet at it would stand.</Empty>}
      {legs.length === MOST_LEGS && <Notice tone="neutral">The slip is full.</Notice>}
      {legs.length > 0 && <Totals reviews={reviews} />}
      <div id="verdict" aria-live="polite">{typeof answer === "object" && <Summary answer={answer} legs={legs.length} />}</div>
      <p class="disclaimer muted"><b>No bet is placed.</b> A check only asks whether one would be accepted.</p>
    </div>
  );
}

function LegCard({ leg: { key, bet, name, context }, barred, fresh, verdict }: Review) {
  const moved = fresh && fresh.price !== bet.price;
  return (
    <li class="leg" data-verdict={verdict?.reason} data-changed={fresh ? "" : undefined}>
      <strong>{bet.side === "lay" && "Lay "}{name}</strong>
      <span class="leg-price figure">
        {barred || moved ? <s>{showPrice(bet.price)}</s> : <b>{showPrice(bet.price)}</b>}
        {moved && <b>{showPrice(fresh.price)}</b>}
      </span>
      <Button kind="icon" small aria-label={`Remove ${name}`} onClick={() => removeLeg(key)}><Icon name="close" /></Button>
      <small class="muted">{context}</small>
      {verdict && <p class={verdict.accepted ? "good" : "bad"}><Icon name={verdict.accepted ? "check" : "close"} />{inWords(verdict)}</p>}
      {barred && <p class="warn"><Icon name="lock" />{barred}</p>}
      {moved && <p class="warn"><Icon name="alert" />The price has {verdict ? "since " : ""}{oddsOf(fresh.price) > oddsOf(bet.price) ? "lengthened" : "shortened"}</p>}
    </li>
  );
}

function inWords({ accepted, reason, bet_delay_ms }: Verdict): string {
  const delay = accepted && bet_delay_ms > 0 ? `, with a bet delay of ${bet_delay_ms / 1000} s` : "";
  return `${accepted ? "Passed" : "Refused"}: ${OUTCOMES[reason] ?? reason}${delay}`;
}

/** Why no slip at all can be checked here, or "". */
function forbidden(): string {
  if (replay.value) return "A replay takes no checks.";
  return session.value.access.value?.check === false ? "Your token does not allow checks." : "";
}

function Totals({ reviews }: { readonly reviews: readonly Review[] }) {
  const { legs, stake, answer } = slip.value;
  const obstacle = forbidden() || flaw();
  const odds = legs.map((leg) => oddsOf(leg.bet.price));
  const factor = odds.reduce((a, b) => (isMultiple() ? a * b : a + b));
  const changed = reviews.some((leg) => leg.fresh);
  const priced = !flaw() && !changed && reviews.every(({ leg, barred }) => !barred && leg.bet.side === "back");
  const idle = obstacle === "" && answer !== "awaited";
  const submit = (event: Event) => {
    event.preventDefault();
    if (changed) accept(reviews);
    else if (idle) void check();
  };
  return (
    <form class="totals" onSubmit={submit}>
      {isMultiple() && <p><span class="muted">Combined odds</span><b class="figure">{priced ? showOdds(factor) : "–"}</b></p>}
      <label>
        <span class="muted">{legs.length > 1 && !isMultiple() ? "Stake on each" : "Stake"}</span>
        <input class="input figure" id="stake" inputMode="decimal" autocomplete="off" placeholder="Optional" maxLength={16} value={stake} onInput={(event) => changeSlip({ stake: event.currentTarget.value.trim() })} />
      </label>
      <p><span class="muted">Would return</span><b class="figure">{priced && stake ? (Number(stake) * factor).toFixed(2) : "–"}</b></p>
      {obstacle && <Notice tone="warn" icon="alert">{obstacle}</Notice>}
      <div>
        <Button onClick={() => changeSlip({ legs: [] })}>Clear</Button>
        <Button kind="primary" type="submit" id={changed ? "accept" : "check"} aria-disabled={!changed && !idle}>
          {changed ? "Accept the changes" : `Check ${legs.length > 1 && !isMultiple() ? "these bets" : "this bet"}`}
        </Button>
      </div>
    </form>
  );
}

function Summary({ answer: { time, verdicts, failure }, legs }: { readonly answer: Answer; readonly legs: number }) {
  if (failure) return <Notice tone="bad" icon="alert"><strong>No verdict.</strong> Take that as a refusal: {failure}.</Notice>;
  const passed = [...verdicts.values()].filter((verdict) => verdict.accepted).length;
  const when = `Checked at ${time.toLocaleTimeString(undefined, { hourCycle: "h23" })}.`;
  if (passed === legs) return <Notice tone="good" icon="check"><strong>Would have been accepted.</strong> {when}</Notice>;
  const some = passed > 0 && !isMultiple() ? `${legs - passed} of ${legs} would` : "Would";
  return <Notice tone="bad" icon="close"><strong>{some} have been refused.</strong> {when}</Notice>;
}
