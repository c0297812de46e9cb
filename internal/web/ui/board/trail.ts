import type { Client, History, Point, Quote } from "@oddspine/client";
import type { Plot } from "../shared/plot.js";
import { oddsOf } from "./odds.js";

/** A market's prices from some time on, by selection. They are undefined while it could not be used. */
export interface Step {
  readonly time: number;
  readonly prices: ReadonlyMap<string, string> | undefined;
}

const POINTS_WANTED = 500;
const MOST_STEPS = 3000;
/** A market goes in play within so many points of its closing prices, or else never did. */
const POINTS_BEFORE_PLAY = 20;

/**
 * Fetches the last `spanMs` of a market's history, thinned to what a chart can show. Its closing prices are
 * dated at the start of play, until which they held, and not at their last change.
 */
export async function loadHistory(client: Client, market: string, now: number, spanMs: number, signal: AbortSignal): Promise<History | undefined> {
  const history = await loadSpan(client, market, now, spanMs, signal);
  if (!history?.closing) return history;
  const later = await client.history(market, { after: history.closing.revision, limit: POINTS_BEFORE_PLAY }, { signal });
  const start = later?.points.find((point) => point.in_play) ?? later?.points[0] ?? history.closing;
  return { ...history, closing: { ...history.closing, time: start.time } };
}

async function loadSpan(client: Client, market: string, now: number, spanMs: number, signal: AbortSignal): Promise<History | undefined> {
  const query = { newest: true, limit: 2 * POINTS_WANTED, from: spanMs < now ? Math.floor(now - spanMs) : undefined };
  const whole = await client.history(market, query, { signal });
  const start = query.from ?? whole?.opening?.time;
  if (start === undefined || !whole?.previous || whole.previous.time <= start) return whole;
  return client.history(market, { ...query, everyMs: Math.max(1, Math.ceil((now - start) / POINTS_WANTED)) }, { signal });
}

/** Some feeds have no offers, only trades, and for those the last trade stands in. */
export function stepOfPoint({ time, status, selections }: Point): Step {
  const priced = selections.flatMap(({ id, status, back, last }) => entry(id, status === "active" ? (back ?? last) : undefined));
  return { time, prices: status === "open" ? new Map(priced) : undefined };
}

export function stepOfQuote(time: number, quote: Quote | undefined): Step {
  const priced = quote?.selections.flatMap(({ id, status, back, last }) => entry(id, status === "active" ? (back[0]?.[0] ?? last) : undefined));
  return { time, prices: priced && new Map(priced) };
}

function entry(id: string, price: string | undefined): [string, string][] {
  return price === undefined ? [] : [[id, price]];
}

/** Adds a step unless it changes nothing. Time never goes back, and the oldest steps make room. */
export function extend(steps: Step[], step: Step): void {
  const last = steps.at(-1);
  if (last && last.prices?.size === step.prices?.size && [...(step.prices ?? [])].every(([id, price]) => last.prices?.get(id) === price)) return;
  steps.push({ ...step, time: Math.max(step.time, last?.time ?? 0) });
  if (steps.length > MOST_STEPS) steps.shift();
}

/** Lays steps out from `from` to `to`, with a band wherever there were no usable prices. */
export function layOut(steps: readonly Step[], ids: readonly string[], from: number, to: number): Pick<Plot, "times" | "bands"> & { values: (number | null)[][] } {
  const firstUsable = steps.findIndex((step) => step.prices?.size);
  const shown = firstUsable < 0 ? [] : steps.slice(Math.max(firstUsable, steps.findLastIndex((step) => step.time <= from)));
  const times: number[] = [];
  const values = ids.map((): (number | null)[] => []);
  const bands: [number, number][] = [];
  shown.forEach(({ time, prices }, i) => {
    const [start, end] = [Math.max(time, from), shown[i + 1]?.time ?? Math.max(to, time + 1)];
    if (!prices) bands.push([start, end]);
    // Each step has a point at both ends, so that a line runs right up to a gap.
    times.push(start, end);
    ids.forEach((id, line) => {
      const price = prices?.get(id);
      const odds = price === undefined ? null : oddsOf(price);
      values[line]?.push(odds, odds);
    });
  });
  return { times, values, bands };
}
