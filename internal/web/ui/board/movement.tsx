import type { History, Point, Quote, Selection } from "@oddspine/client";
import { signal } from "@preact/signals";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { Chart } from "../shared/chart.js";
import { Button, Segmented } from "../shared/controls.js";
import { Card, Empty } from "../shared/panels.js";
import { SERIES_COLOURS, seriesColour } from "../shared/plot.js";
import { selectionLabel, sellerName, showTime } from "./names.js";
import { format, oddsOf, showOdds, showPrice } from "./odds.js";
import { replay, session } from "./session.js";
import { extend, layOut, loadHistory, type Step, stepOfPoint, stepOfQuote } from "./trail.js";

const SPANS = [["300000", "5 min"], ["3600000", "1 hour"], ["Infinity", "All"]] as const;
const span = signal<(typeof SPANS)[number][0]>("Infinity");
const HEIGHT_PX = 200;

/** How the back prices moved: the gateway's history, and then what the stream has brought. */
export function Movement({ market }: { readonly market: string }) {
  const seen = session.value.live.read(market);
  const closed = seen?.quote.status === "closed";
  const { streamed, now } = useStreamed(market);
  const { history, error, retry } = useHistory(market, closed || seen?.quote.in_play === true);
  const past = useMemo(() => [history?.previous ?? [], history?.points ?? []].flat().map(stepOfPoint), [history]);
  const steps = [...past, ...streamed.filter((step) => step.time >= (past.at(-1)?.time ?? 0))];
  // A closed market's line ends where it closed.
  while (closed && steps.length > 1 && !steps.at(-2)?.prices) steps.pop();
  const end = closed || replay.value ? (steps.at(-1)?.time ?? 0) : now;

  const selections = seen?.quote.selections ?? [];
  // Prices in the last moments of a race say who was winning, not who was fancied.
  const ranking = history?.closing ? stepOfPoint(history.closing) : steps.findLast((step) => step.prices?.size);
  const winners = selections.filter(({ status }) => status === "won").length;
  const ids = useMemo(() => favourites(selections, ranking), [selections.length, winners, history, ranking === undefined]);
  const lines = seen ? selections.filter(({ id }) => ids.includes(id)).map((selection) => ({ id: selection.id, name: selectionLabel(seen.quote, selection) })) : [];
  const { times, values, bands } = layOut(steps, lines.map((line) => line.id), end - Number(span.value), end);
  const series = lines.map((line, i) => ({ name: line.name, values: values[i] ?? [] }));
  const closing = history?.closing;
  const marks = closing && [{ time: closing.time, label: "Closing" }];
  const tools = (
    <>
      {lines.length < selections.length && <span class="hint">{winners > 0 ? "The winner and the favourites" : "The favourites"}: {lines.length} of {selections.length}</span>}
      <Segmented label="Time shown" value={span.value} options={SPANS} onChange={(value) => (span.value = value)} />
    </>
  );
  return (
    <Card title="Line movement" id="movement" tools={tools}>
      {times.length > 0
        ? <Chart label={`Back prices over time, as ${format.value} odds`} height={HEIGHT_PX} {...{ times, series, bands, marks }} format={showOdds} stepped scale="logarithmic" />
        : <Empty icon="chart" title="No open price yet" />}
      {history?.opening && <Milestone name="Opening" point={history.opening} lines={lines} />}
      {closing && <Milestone name="Closing" point={closing} lines={lines} />}
      {seen && <p class="footnote muted">{whosePrices(seen.quote, history)}</p>}
      {error && <p class="footnote warn">The history did not load: {error} <Button small onClick={retry}>Try again</Button></p>}
    </Card>
  );
}

/** A canonical market may have followed several sources in turn. */
function whosePrices(quote: Quote, history: History | undefined): string {
  const { quotes } = session.value.live.subscription;
  const sources = new Set(history?.points.flatMap(({ source }) => source ?? []));
  const earlier = new Set([...sources].map((source) => {
    const known = quotes.get(source);
    return known ? sellerName(known) : source.slice(0, source.indexOf(":"));
  }));
  earlier.delete(sellerName(quote));
  return `The prices are from ${sellerName(quote)}${earlier.size > 0 ? `, and earlier from ${[...earlier].join(", ")}` : ""}.`;
}

function Milestone({ name, point, lines }: { readonly name: string; readonly point: Point; readonly lines: readonly Pick<Selection, "id" | "name">[] }) {
  const { prices } = stepOfPoint(point);
  return (
    <p class="footnote milestone figure" data-milestone={name}>
      <span class="muted">{name} · {showTime(point.time)}</span>
      {lines.map((line, i) => {
        const price = prices?.get(line.id);
        return <span title={line.name}><i style={{ background: seriesColour(i) }} /><span class="spoken">{line.name}</span>{price ? showPrice(price) : "–"}</span>;
      })}
    </p>
  );
}

/** The IDs of any winner and then of the shortest prices, as many as there are colours. */
function favourites(selections: readonly Selection[], step: Step | undefined): string[] {
  const odds = ({ id, status, sp, last }: Selection) => (status === "won" ? 0 : oddsOf(sp ?? step?.prices?.get(id) ?? last ?? "1e9"));
  return selections.toSorted((a, b) => odds(a) - odds(b)).slice(0, SERIES_COLOURS).map(({ id }) => id);
}

/** What this page has seen of a market, expiries included, and the gateway's time, which moves each second. */
function useStreamed(market: string): { streamed: readonly Step[]; now: number } {
  const { subscription } = session.value.live;
  const [trail] = useState(() => ({ streamed: new Array<Step>(), now: 0 }));
  const [, setTicks] = useState(0);
  useLayoutEffect(() => {
    const tick = () => {
      trail.now = subscription.now() ?? trail.now;
      setTicks((n) => n + 1);
    };
    const note = () => {
      const quote = subscription.quotes.get(market);
      trail.now = subscription.now() ?? trail.now;
      extend(trail.streamed, stepOfQuote(replay.peek() ? (quote?.ingest_time ?? 0) : trail.now, subscription.usable(market) ? quote : undefined));
    };
    note();
    tick();
    const timer = setInterval(tick, 1000);
    const stop = subscription.onUpdate(({ markets }) => {
      if (markets.includes(market)) note();
    });
    return () => {
      clearInterval(timer);
      stop();
    };
  }, [subscription]);
  return trail;
}

/** It asks again when play starts, for the closing prices. */
function useHistory(market: string, started: boolean) {
  const { client, live } = session.value;
  const [loaded, setLoaded] = useState<{ history?: History; error?: string }>({});
  const [tries, setTries] = useState(0);
  const connected = live.state.value === "live";
  useEffect(() => {
    const now = live.subscription.now();
    if (now === undefined || replay.peek()) return undefined;
    const stop = new AbortController();
    loadHistory(client, market, now, Number(span.value), stop.signal).then(
      (history) => !stop.signal.aborted && setLoaded({ history }),
      (error: unknown) => !stop.signal.aborted && setLoaded({ error: error instanceof Error ? error.message : String(error) }),
    );
    return () => stop.abort();
  }, [client, span.value, started, tries, connected || loaded.history !== undefined]);
  return { ...loaded, retry: () => setTries(tries + 1) };
}
