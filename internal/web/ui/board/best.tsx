import type { ComparedSelection } from "@oddspine/client";
import type { Offer } from "./live.js";
import { showFair } from "./odds.js";
import { Price } from "./price.js";
import { session } from "./session.js";

/** The gateway's best back price, as the quotes have it. The two streams may be a moment apart, and then there is none. */
function bestOffer(compared: ComparedSelection | undefined): Offer | undefined {
  const best = compared?.best_back;
  if (!best) return undefined;
  const offer = session.value.live.readOffer(best.market, best.selection);
  return offer?.seen.standing.state === "open" && offer.selection.back[0]?.[0] === best.price ? offer : undefined;
}

/** A lone price is not marked. */
export function isBest({ seen, selection }: Offer, compared: ComparedSelection | undefined): boolean {
  const own = compared?.prices.find(({ market }) => market === seen.quote.market);
  return (compared?.prices.length ?? 0) > 1 && own?.usable === true && seen.standing.state === "open" && selection.back[0]?.[0] === compared?.best_back?.price;
}

export function BestPrice({ compared }: { readonly compared: ComparedSelection | undefined }) {
  const offer = bestOffer(compared);
  return offer ? <Price {...offer} place="best" best /> : <span class="no-price muted">–</span>;
}

export function FairPrice({ compared }: { readonly compared: ComparedSelection | undefined }) {
  return <>{compared?.fair ? showFair(compared.fair) : "–"}</>;
}
