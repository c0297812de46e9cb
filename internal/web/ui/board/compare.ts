import type { Quote, Selection } from "@oddspine/client";
import type { Seen } from "./live.js";
import { oddsOf } from "./odds.js";
import type { Standing } from "./standing.js";

function typeOf(quote: Quote): string {
  return quote.canonical_type ?? quote.market_type;
}

/** Such a market prices one team or runner, and those of a provider's event form one source. */
function isPart(quote: Quote): boolean {
  return typeOf(quote) === "team_to_win" || typeOf(quote) === "runner_to_win";
}

/** A runner that is out does not stop the betting on the rest. */
function isOut({ quote }: Seen): boolean {
  return typeOf(quote) === "runner_to_win" && quote.status === "closed" && !quote.selections.some(({ key, status }) => key && status === "won");
}

export interface Offer {
  readonly seen: Seen;
  readonly selection: Selection;
  /** The best back price, if it is usable. */
  readonly odds: number | undefined;
}

/** One provider's version of a canonical market. */
export interface Source {
  readonly id: string;
  readonly lead: Quote;
  readonly standing: Standing;
  /** By the ID of the canonical selection. */
  readonly offers: ReadonlyMap<string, Offer>;
  /** The sum of 1/odds, if the source has a usable price for every outcome and no further outcome. */
  readonly book: number | undefined;
}

/** Goes by the rules of `GET /v1/events/{id}`, but from the stream, so that nothing on show outlives its expiry. */
export function sourcesOf(canonical: Quote, markets: readonly Seen[]): Source[] {
  const groups = Map.groupBy(markets, ({ quote }) => (isPart(quote) ? `${quote.feed}:${quote.event.provider_id}` : quote.market));
  return [...groups].flatMap(([id, parts]) => sourceOf(canonical, id, parts) ?? []);
}

function sourceOf(canonical: Quote, id: string, parts: readonly Seen[]): Source | undefined {
  const trading = parts.filter((part) => !isOut(part));
  const worst = trading.find((part) => part.standing.state !== "open") ?? trading[0] ?? parts[0];
  if (!worst) return undefined;
  const keys = new Set(canonical.selections.map((selection) => selection.id));
  const offers = new Map<string, Offer>();
  let partial = false;
  for (const part of parts) {
    const { quote } = part;
    const { standing } = isOut(part) ? part : worst;
    for (const selection of quote.selections) {
      const price = standing.state === "open" && selection.status === "active" ? selection.back[0]?.[0] : undefined;
      if (selection.key && keys.has(selection.key)) offers.set(selection.key, { seen: { quote, standing }, selection, odds: price ? oddsOf(price) : undefined });
      else partial ||= !isPart(quote) && selection.status !== "removed";
    }
  }
  const needed = [...keys].map((key) => offers.get(key)).filter((offer) => offer?.selection.status !== "removed");
  return { id, lead: worst.quote, standing: worst.standing, offers, book: partial ? undefined : bookOf(needed.map((offer) => offer?.odds)) };
}

function bookOf(prices: readonly (number | undefined)[]): number | undefined {
  const whole = prices.length > 1 && prices.every((odds) => odds !== undefined);
  return whole ? prices.reduce((sum, odds) => sum + 1 / odds, 0) : undefined;
}

export function bestOdds(sources: readonly Source[], key: string): number {
  return Math.max(...sources.map((source) => source.offers.get(key)?.odds ?? 0));
}

/** Takes each whole book's margin out in proportion, and averages the probabilities that are left. */
export function fairOdds(sources: readonly Source[], key: string): number | undefined {
  const chances = sources.flatMap(({ offers, book }) => {
    const odds = offers.get(key)?.odds;
    return odds && book ? 1 / odds / book : [];
  });
  return chances.length > 0 ? chances.length / chances.reduce((sum, chance) => sum + chance) : undefined;
}
