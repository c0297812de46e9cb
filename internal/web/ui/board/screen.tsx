import "./screen.css";
import type { ComparedMarket } from "@oddspine/client";
import { useLayoutEffect } from "preact/hooks";
import { Button, Select } from "../shared/controls.js";
import { Empty } from "../shared/panels.js";
import { BestPrice, FairPrice, isBest } from "./best.js";
import { chosenLeague, type GameLine, type League, league, leagues, lines, type OutcomeLine, sellers, toggleGame } from "./games.js";
import { offerOf } from "./live.js";
import { count, eventName, marketName, selectionLabel } from "./names.js";
import { Price } from "./price.js";
import { linkTo } from "./route.js";
import { When } from "./row.js";
import { filters } from "./rows.js";
import { session } from "./session.js";
import { Search, Switches } from "./toolbar.js";
import { useVirtualRows } from "./virtual.js";
import { useWatched, type Watched } from "./watched.js";

/** A league's games down the side, and its bookmakers across. */
export function Screen() {
  const shown = league.value;
  const choices = leagues.value.map(({ key, name }) => [key, name] as const).sort(([, a], [, b]) => a.localeCompare(b));
  return (
    <section class="list screen" aria-label="Odds screen">
      <div class="toolbar" role="search">
        {shown && <Select id="league" label="League" value={shown.key} options={choices} onChange={(key) => (chosenLeague.value = key)} />}
        <Switches />
        <Search />
      </div>
      {shown ? <Grid league={shown} /> : <NoGames />}
    </section>
  );
}

function NoGames() {
  if (!session.value.catalogue.shelf.value) return <Empty icon="clock" title="Loading the markets" />;
  if (filters.value.search || filters.value.inPlay) return <Empty icon="search" title="Nothing matches">Try a team, a league, a bookmaker or a player.</Empty>;
  return <Empty icon="chart" title="No game to compare">The odds screen shows canonical markets, so the service needs matching on.</Empty>;
}

function Grid({ league: { key, sport, league: name } }: { readonly league: League }) {
  const compared = useWatched((client) => client.watchComparisons({ sports: sport ? [sport] : [], leagues: name ? [name] : [] }), key);
  const { scroller, virtualizer } = useVirtualRows(lines.value, -1);
  useLayoutEffect(() => scroller.current?.scrollTo(0, 0), [key, filters.value]);
  return (
    <div class="table-scroll grid" ref={scroller} role="table" aria-label="Prices by bookmaker" aria-rowcount={lines.value.length + 1} tabIndex={0} data-steady>
      <div class="grid-row grid-head" role="row" aria-rowindex={1}>
        <div class="pinned"><span role="columnheader">Selection</span><span role="columnheader">Best</span><span role="columnheader">Fair</span></div>
        {sellers.value.map(({ id, name }) => <span key={id} role="columnheader" title={name}><span class="clip">{name}</span></span>)}
      </div>
      <div class="grid-body" role="rowgroup" style={{ height: `${virtualizer.getTotalSize()}px`, "--sellers": sellers.value.length }}>
        {virtualizer.getVirtualItems().map(({ index, start, size }) => {
          const line = lines.value[index];
          return line && (
            <div
              key={line.key} class={`grid-row grid-${line.kind}`} role="row" aria-rowindex={index + 2} style={{ top: `${start}px`, height: `${size}px` }}
              data-line={line.market} data-outcome={line.kind === "outcome" ? line.selection : undefined} data-first={line.kind === "outcome" && line.first ? "" : undefined}
            >
              {line.kind === "game" ? <Game line={line} /> : <Outcome line={line} compared={compared} />}
            </div>
          );
        })}
      </div>
    </div>
  );
}

function Game({ line: { key, market, others, opened } }: { readonly line: GameLine }) {
  const quote = session.value.live.read(market)?.quote;
  if (!quote) return null;
  return (
    <div class="game" role="rowheader">
      <strong class="clip" title={eventName(quote)}>{eventName(quote)}</strong>
      <When quote={quote} />
      {others > 0 && (
        <Button small name="more" aria-expanded={opened} aria-label={`${count(others, "other market")} of ${eventName(quote)}`} onClick={() => toggleGame(key)}>
          {opened ? "Fewer" : `${others} more`}
        </Button>
      )}
    </div>
  );
}

function Outcome({ line, compared: watched }: { readonly line: OutcomeLine; readonly compared: Watched<ComparedMarket> }) {
  const { live } = session.value;
  const canonical = live.readOffer(line.market, line.selection);
  if (!canonical) return null;
  const { seen: { quote }, selection } = canonical;
  const compared = watched.read(line.market)?.selections.find(({ id }) => id === line.selection);
  return (
    <>
      <div class="pinned">
        <div role="rowheader">
          <a href={linkTo(quote.market)} title={`${selectionLabel(quote, selection)}, ${marketName(quote)}`}>
            {line.first && <small class="clip muted">{marketName(quote)}</small>}
            <span>{selectionLabel(quote, selection)}</span>
          </a>
        </div>
        <div role="cell" class="best"><BestPrice compared={compared} /></div>
        <div role="cell" class="fair figure"><FairPrice compared={compared} /></div>
      </div>
      {sellers.value.map(({ id }) => {
        const offer = offerOf(line.offers.get(id)?.flatMap((market) => live.read(market) ?? []) ?? [], line.selection);
        return (
          <div key={id} role="cell" data-seller={id} data-off-line={offer && offer.seen.quote.canonical !== line.market ? "" : undefined}>
            {offer && <Price {...offer} place="screen" best={isBest(offer, compared)} />}
          </div>
        );
      })}
    </>
  );
}
