import "./opportunities.css";
import type { Leg, Opportunity, OpportunitySettings } from "@oddspine/client";
import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { Badge, Button, Segmented, Select } from "../shared/controls.js";
import { Empty, Failure } from "../shared/panels.js";
import { mayMoveRows } from "./aim.js";
import { MOST_LEGS, pickAll, slip } from "./bets.js";
import { count, eventName, marketName, selectionLabel, sellerName } from "./names.js";
import { showFair, showPercent, showPrice } from "./odds.js";
import { Price } from "./price.js";
import { linkTo } from "./route.js";
import { When } from "./row.js";
import { sellersOf } from "./sellers.js";
import { session } from "./session.js";
import { useWatched, type Watched } from "./watched.js";

const KINDS = [["", "All"], ["arbitrage", "Arbitrage"], ["value", "Value"]] as const;
const EDGES = [["0", "Any edge"], ["0.01", "1% or more"], ["0.02", "2% or more"], ["0.05", "5% or more"]] as const;
const METHODS = [["power", "Margin by power"], ["multiplicative", "Margin in proportion"], ["shin", "Margin by Shin"]] as const;
const MOST_LISTED = 50;
const REORDER_MS = 1000;

interface Choices {
  readonly kind: (typeof KINDS)[number][0];
  readonly minEdge: string;
  readonly reference: string;
  readonly method: (typeof METHODS)[number][0];
}

/** The power method, because in proportion the list fills with long shots that only seem to be value. */
const choices = signal<Choices>({ kind: "", minEdge: "0", reference: "", method: "power" });

function choose(some: Partial<Choices>): void {
  choices.value = { ...choices.value, ...some };
}

export function Opportunities() {
  const { kind, minEdge, reference, method } = choices.value;
  const settings: OpportunitySettings = { kind: kind || undefined, minEdge, method, reference: reference ? [reference] : [] };
  const key = JSON.stringify(settings);
  const watched = useWatched((client) => client.watchOpportunities({}, settings), key);
  const quotes = session.value.catalogue.shelf.value?.groups.flatMap((group) => group.quotes.filter((quote) => quote.canonical)) ?? [];
  const references = [["", "Fair by consensus"] as const, ...sellersOf(quotes).map(({ id, name }) => [id, `Fair by ${name}`] as const)];
  return (
    <section class="list opportunities" aria-label="Opportunities">
      <div class="toolbar">
        <Segmented id="opportunity-kind" label="Kind of opportunity" value={kind} options={KINDS} onChange={(kind) => choose({ kind })} />
        <Select id="edge" label="Least edge" value={minEdge} options={EDGES} onChange={(minEdge) => choose({ minEdge })} />
        <Select id="reference" label="Source of the fair price" value={reference} options={references} onChange={(reference) => choose({ reference })} />
        <Select id="method" label="How margins are taken out" value={method} options={METHODS} onChange={(method) => choose({ method })} />
      </div>
      <Ranking key={key} watched={watched} />
    </section>
  );
}

/** The order is renewed each second, but not under the pointer. What is withdrawn meanwhile keeps its place, and says so. */
function Ranking({ watched }: { readonly watched: Watched<Opportunity> }) {
  const [ranked, setRanked] = useState<readonly Opportunity[] | undefined>(undefined);
  useEffect(() => {
    let rankedAt = -Infinity;
    const rank = () => {
      if (!mayMoveRows(rankedAt)) return;
      const usable = watched.watch.usable();
      rankedAt = usable.length > 0 ? performance.now() : -Infinity;
      setRanked(usable);
    };
    const timer = setInterval(rank, REORDER_MS);
    watched.watch.ready().then(rank, rank);
    return () => clearInterval(timer);
  }, [watched]);
  const { state, error } = watched.watch;
  if (state === "closed") return <Failure title="The gateway refused this list" error={error?.message ?? ""} />;
  if (!ranked || state !== "live") return <Empty icon="clock" title="Waiting for the gateway" />;
  if (ranked.length === 0) return <Empty icon="search" title="No opportunity now">One appears here as soon as the usable prices give it, after fees.</Empty>;
  return (
    <ol class="ranking" data-steady>
      {ranked.slice(0, MOST_LISTED).map((listed) => <Entry key={listed.id} listed={listed} watched={watched} />)}
      {ranked.length > MOST_LISTED && <li class="muted">These are the best {MOST_LISTED} of {ranked.length}. Raise the least edge to see fewer.</li>}
    </ol>
  );
}

function cautionsOf({ push, rules_differ: rulesDiffer, max_stake: most, stake_unit: unit, fair }: Opportunity): string {
  return [
    fair && `Fair price ${showFair(fair)}`,
    most && `Room for ${Number(most).toFixed(2)} ${unit ?? ""}`,
    push && "A push returns the stakes",
    rulesDiffer && "The venues settle differently",
  ].filter(Boolean).join(" · ");
}

function Entry({ listed, watched }: { readonly listed: Opportunity; readonly watched: Watched<Opportunity> }) {
  const current = watched.read(listed.id);
  const shown = current ?? listed;
  const quote = session.value.live.read(shown.market)?.quote;
  const picks = shown.legs.flatMap((leg) => {
    const offer = session.value.live.readOffer(leg.market, leg.selection);
    return offer?.selection[leg.side][0]?.[0] === leg.price ? { ...offer, side: leg.side, share: Number(leg.share) } : [];
  });
  const full = slip.value.legs.length + shown.legs.length > MOST_LEGS;
  const whole = current !== undefined && picks.length === shown.legs.length && !full;
  return (
    <li class="opportunity" data-kind={shown.kind}>
      <div class="edge">
        {current ? <b class="figure">{showPercent(shown.edge)}</b> : <s class="figure muted">{showPercent(shown.edge)}</s>}
        {current ? <Badge tone={shown.kind === "arbitrage" ? "good" : "accent"}>{shown.kind === "arbitrage" ? "Arbitrage" : "Value"}</Badge> : <Badge>Gone</Badge>}
      </div>
      <div class="about">
        <a href={linkTo(shown.market)}><strong>{quote ? eventName(quote) : shown.event.name}</strong></a>
        <p><span>{quote ? marketName(quote) : shown.name}</span>{quote && <When quote={quote} />}</p>
        <small class="muted">{cautionsOf(shown)}</small>
      </div>
      <ul class="opportunity-legs">{shown.legs.map((leg) => <LegLine key={`${leg.key} ${leg.side}`} leg={leg} alone={shown.legs.length === 1} />)}</ul>
      <Button small name="add" aria-disabled={!whole} aria-label={`Put ${count(shown.legs.length, "leg")} on the slip`} onClick={() => whole && pickAll(picks)}>{full ? "Slip is full" : "Add to slip"}</Button>
    </li>
  );
}

function LegLine({ leg, alone }: { readonly leg: Leg; readonly alone: boolean }) {
  const offer = session.value.live.readOffer(leg.market, leg.selection);
  const notes = [offer && sellerName(offer.seen.quote), leg.net !== leg.price && `nets ${showPrice(leg.net)}`, !alone && `${showPercent(leg.share)} of the stake`];
  return (
    <li>
      <p>
        <span>{leg.side === "lay" && "Lay "}{offer ? selectionLabel(offer.seen.quote, offer.selection) : leg.name}</span>
        <small class="muted">{notes.filter(Boolean).join(" · ")}</small>
      </p>
      {offer && <Price {...offer} side={leg.side} place="sources" />}
    </li>
  );
}
