import type { Quote } from "@oddspine/client";
import { sellerName, typeOf } from "./names.js";

/** A feed, or one of its bookmakers, written as the gateway's settings take it. */
export function sellerId({ feed, bookmaker }: Pick<Quote, "feed" | "bookmaker">): string {
  return bookmaker ? `${feed}/${bookmaker}` : feed;
}

export interface Seller {
  readonly id: string;
  readonly name: string;
}

/** In order of name. A bookmaker that comes through two feeds has each feed's name too. */
export function sellersOf(quotes: readonly Quote[]): Seller[] {
  const distinct = [...new Map(quotes.map((quote) => [sellerId(quote), quote]))];
  const shared = (name: string) => distinct.filter(([, quote]) => sellerName(quote) === name).length > 1;
  return distinct
    .map(([id, quote]) => ({ id, name: shared(sellerName(quote)) ? `${sellerName(quote)} (${quote.feed})` : sellerName(quote) }))
    .sort((a, b) => a.name.localeCompare(b.name));
}

/** The ID of the source that a market belongs to. A provider's markets on single teams or runners form one. */
export function sourceId(quote: Quote): string {
  const part = typeOf(quote) === "team_to_win" || typeOf(quote) === "runner_to_win";
  return part ? `${quote.feed}:${quote.event.provider_id}` : quote.market;
}
