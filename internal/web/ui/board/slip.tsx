import "./slip.css";
import type { Verdict } from "@oddspine/client";
import { useEffect, useState } from "preact/hooks";
import { Button, Segmented } from "../shared/controls.js";
import { Icon } from "../shared/icon.js";
import { describeOutcome } from "../shared/outcomes.js";
import { Empty, Notice } from "../shared/panels.js";
import { Age } from "./age.js";
import { accept, type Answer, changeSlip, check, flaw, isMultiple, MOST_LEGS, removeLeg, type Review, review, shareOf, slip, stakeAmount, termsOf } from "./bets.js";
import { oddsOf, showOdds, showPercent, showPrice } from "./odds.js";
import { replay, session } from "./session.js";

const KINDS = [["singles", "Singles"], ["multiple", "Multiple"]] as const;

/** How long a change must have been on show before it can be accepted. */
const READING_MS = 800;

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

function LegCard({ leg: { key, bet, name, context, seller }, barred, fresh, quote, verdict }: Review) {
  const moved = fresh && fresh.bet.price !== bet.price;
  const altered = fresh && (fresh.name !== name || fresh.context !== context || fresh.seller !== seller);
  const share = shareOf(key);
  return (
    <li class="leg" data-verdict={verdict?.reason} data-changed={fresh ? "" : undefined}>
      <strong>{bet.side === "lay" && "Lay "}{name}</strong>
      <span class="leg-price figure">
        {barred || moved ? <s>{showPrice(bet.price)}</s> : <b>{showPrice(bet.price)}</b>}
        {moved && <b>{showPrice(fresh.bet.price)}</b>}
      </span>
      <Button kind="icon" small aria-label={`Remove ${name}`} onClick={() => removeLeg(key)}><Icon name="close" /></Button>
      <small class="muted">{context}</small>
      <small class="muted">{seller}{quote && !fresh && <> · <Age quote={quote} /></>}{share !== undefined && ` · ${showPercent(share)} of the stake`}</small>
      {verdict && <p class={verdict.accepted ? "good" : "bad"}><Icon name={verdict.accepted ? "check" : "close"} />{inWords(verdict)}</p>}
      {barred && <p class="warn"><Icon name="lock" />{barred}</p>}
      {altered && <p class="warn"><Icon name="alert" />It is now {fresh.name}, from {fresh.seller}: {fresh.context}</p>}
      {moved && <p class="warn"><Icon name="alert" />The price has {verdict ? "since " : ""}{oddsOf(fresh.bet.price) > oddsOf(bet.price) ? "lengthened" : "shortened"}</p>}
    </li>
  );
}

function inWords({ accepted, reason, bet_delay_ms }: Verdict): string {
  const delay = accepted && bet_delay_ms > 0 ? `, with a bet delay of ${bet_delay_ms / 1000} s` : "";
  return `${accepted ? "Passed" : "Refused"}: ${describeOutcome(reason)}${delay}`;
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
  // Singles on one market cannot all win.
  const payable = priced && new Set(legs.map((leg) => leg.family)).size === legs.length ? stakeAmount() : undefined;
  const idle = obstacle === "" && !changed && answer !== "awaited";
  const submit = (event: Event) => {
    event.preventDefault();
    if (idle) void check();
  };
  return (
    <form class="totals" onSubmit={submit}>
      {isMultiple() && <p><span class="muted">Combined odds</span><b class="figure">{priced ? showOdds(factor) : "–"}</b></p>}
      <label>
        <span class="muted">{legs.length > 1 && !isMultiple() && shareOf(legs[0]?.key ?? "") === undefined ? "Stake on each" : "Stake"}</span>
        <input class="input figure" id="stake" inputMode="decimal" autocomplete="off" placeholder="Optional" maxLength={16} value={stake} onInput={(event) => changeSlip({ stake: event.currentTarget.value.trim() })} />
      </label>
      <p><span class="muted">Would return</span><b class="figure">{payable ? (payable * factor).toFixed(2) : "–"}</b></p>
      {obstacle && <Notice tone="warn" icon="alert">{obstacle}</Notice>}
      <div>
        <Button onClick={() => changeSlip({ legs: [] })}>Clear</Button>
        <Button kind="primary" type="submit" id="check" aria-disabled={!idle}>Check {legs.length > 1 && !isMultiple() ? "these bets" : "this bet"}</Button>
      </div>
      {changed && <Accept key={reviews.map(({ fresh }) => fresh && termsOf(fresh)).join()} reviews={reviews} />}
    </form>
  );
}

/** Give it the new terms as its key. A press that began before they were on show then accepts nothing. */
function Accept({ reviews }: { readonly reviews: readonly Review[] }) {
  const [read, setRead] = useState(false);
  const [pressedEarly, setPressedEarly] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setRead(true), READING_MS);
    return () => clearTimeout(timer);
  }, []);
  return (
    <Button id="accept" aria-disabled={!read} onPointerDown={() => setPressedEarly(!read)} onClick={({ detail: clicks }) => read && !(clicks > 0 && pressedEarly) && accept(reviews)}>
      Accept the changes
    </Button>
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
