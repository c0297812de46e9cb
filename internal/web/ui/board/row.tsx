import type { Quote } from "@oddspine/client";
import { Age } from "./age.js";
import { count, eventName, isCanonical, marketName, originName, showTime, words } from "./names.js";
import { Price } from "./price.js";
import { linkTo } from "./route.js";
import { session } from "./session.js";
import { STATES } from "./standing.js";

interface Place {
  readonly market: string;
  readonly index: number;
  readonly start: number;
  readonly size: number;
}

const PRICES_IN_ROW = 3;

function placed({ index, start, size }: Place) {
  return { role: "row", "aria-rowindex": index + 1, style: { top: `${start}px`, height: `${size}px` } } as const;
}

export function EventRow(place: Place) {
  const seen = session.value.live.read(place.market);
  if (!seen) return null;
  const { quote } = seen;
  return (
    <div class="row event-row" {...placed(place)}>
      <div role="gridcell" aria-colspan={PRICES_IN_ROW + 1}>
        <strong class="clip" title={eventName(quote)}>{eventName(quote)}</strong>
        <span class="clip muted league">{quote.event.league || words(quote.event.sport)}</span>
        <When quote={quote} />
      </div>
    </div>
  );
}

/** The score of an event in play, or else when it starts. */
export function When({ quote: { event, in_play, status } }: { readonly quote: Quote }) {
  const playing = in_play && status !== "closed";
  return (
    <span class="when figure">
      {playing && <span class="playing">In play</span>}
      {playing ? event.clock : event.start !== undefined && showTime(event.start)}
      {event.score && <b class="clip">{event.score}</b>}
    </span>
  );
}

export function MarketRow(props: Place & { readonly current: boolean; readonly shown: boolean }) {
  const seen = session.value.live.read(props.market);
  if (!seen) return null;
  const { quote, standing } = seen;
  const { label, tone } = STATES[standing.state];
  const running = quote.selections.filter((selection) => selection.status !== "removed");
  if (running.length > PRICES_IN_ROW) running.sort((a, b) => Number(b.status === "won") - Number(a.status === "won"));
  const origin = isCanonical(quote) ? `via ${originName(quote)}` : originName(quote);
  return (
    <div class="row market-row" {...placed(props)} aria-selected={props.shown} data-market={quote.market} data-state={standing.state} data-reasons={quote.reasons.join(" ")}>
      <div role="rowheader">
        <a href={linkTo(quote.market)} tabIndex={props.current ? 0 : -1}>
          <span class="spoken">{eventName(quote)}, </span>
          <span class="clip" title={marketName(quote)}>{marketName(quote)}</span>
          {standing.state === "open"
            ? <small class="neutral">{origin} · <Age quote={quote} />{running.length > PRICES_IN_ROW && ` · ${count(running.length, "selection")}`}</small>
            : <small class={tone}><b>{label}</b>{standing.reason && `: ${standing.reason}`}</small>}
        </a>
      </div>
      {running.slice(0, PRICES_IN_ROW).map((selection) => (
        <div role="gridcell" key={selection.id}><Price seen={seen} selection={selection} place="list" /></div>
      ))}
    </div>
  );
}
