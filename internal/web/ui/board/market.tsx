import "./market.css";
import type { Quote } from "@oddspine/client";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "../shared/icon.js";
import { Empty } from "../shared/panels.js";
import { Age } from "./age.js";
import { Ladders } from "./ladders.js";
import type { Seen } from "./live.js";
import { MainLineChart } from "./mainline.js";
import { Movement } from "./movement.js";
import { eventName, isCanonical, marketName, originName, typeOf, words } from "./names.js";
import { linkTo, onePane, view, VIEWS } from "./route.js";
import { When } from "./row.js";
import { session } from "./session.js";
import { Sources } from "./sources.js";
import { STATES } from "./standing.js";

/** The pane of one market. Give it the market as its key. */
export function Market({ id }: { readonly id: string }) {
  const { live, catalogue } = session.value;
  const seen = live.read(id);
  const pane = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (onePane.peek()) pane.current?.focus();
  }, []);
  return (
    <section class="market" ref={pane} tabIndex={-1} aria-label="The selected market" data-shown={id} data-state={seen?.standing.state}>
      <a class="market-back" href={linkTo("")}><Icon name="back" />{VIEWS.find(([name]) => name === view.value)?.[1]}</a>
      {!id && <Empty icon="chart" title="No market selected">Its sources, line movement and ladders appear here.</Empty>}
      {seen ? <Details seen={seen} /> : id && catalogue.shelf.value && (
        <Empty icon="search" title="This market is not on the board">It may have ended, or be outside what you may see. <code>{id}</code></Empty>
      )}
    </section>
  );
}

function Details({ seen }: { readonly seen: Seen }) {
  const { live, catalogue } = session.value;
  const { quote } = seen;
  const canonical = isCanonical(quote) ? seen : live.read(quote.canonical ?? "");
  const sources = canonical ? catalogue.sourcesOf(canonical.quote).flatMap((id) => live.read(id) ?? []) : [];
  const comparison = canonical && sources.length > 0 && <Sources canonical={canonical.quote} markets={sources} />;
  const ladders = <Ladders seen={seen} />;
  const type = typeOf(quote);
  const compareFirst = sources.length > 1;
  return (
    <>
      <Heading quote={quote} />
      <Status seen={seen} />
      {compareFirst ? comparison : ladders}
      <Movement market={quote.market} />
      {(type === "spread" || type === "total") && <MainLineChart quote={quote} type={type} />}
      {compareFirst ? ladders : comparison}
      <p class="market-id muted">{quote.market} · revision <span class="figure">{quote.revision}</span></p>
    </>
  );
}

function Heading({ quote }: { readonly quote: Quote }) {
  return (
    <header class="market-heading">
      <p class="muted">{[words(quote.event.sport), quote.event.league].filter(Boolean).join(" · ")}</p>
      <When quote={quote} />
      <h2>{eventName(quote)}</h2>
      <strong>{marketName(quote)}</strong>
    </header>
  );
}

/** It is there in every state, so that a suspension moves no price from under the pointer. */
function Status({ seen: { quote, standing } }: { readonly seen: Seen }) {
  const { label, tone, icon } = STATES[standing.state];
  return (
    <div class={`market-status ${tone}`}>
      <Icon name={icon} />
      <p role="status"><b>{label}</b>{standing.reason && `: ${standing.reason}`}</p>
      <span class="clip">
        {isCanonical(quote) ? "Following" : "From"} {originName(quote)} · <Age quote={quote} />
        {quote.bet_delay_ms > 0 && ` · ${quote.bet_delay_ms / 1000} s bet delay`}
      </span>
    </div>
  );
}
