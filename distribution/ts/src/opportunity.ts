import type { ComparedMarket, ComparedSource, EventDetails, Fair, Origin } from "./events.js";
import { countNamed, type Filter, listQuery, type Query } from "./filter.js";

/** Says how the sources of a market are compared. */
export interface CompareSettings {
  /** Offer only these sources' prices. The fair price still uses all. Each is `FEED` or `FEED/BOOKMAKER`. */
  readonly bookmakers?: readonly string[];
  /** Take the fair price from the first of these that is usable and complete, in place of the consensus. */
  readonly reference?: readonly string[];
  readonly method?: "multiplicative" | "power" | "shin";
  /** A price that was confirmed longer ago is unusable. */
  readonly maxAgeMs?: number;
  /** Price this stake by walking each ladder. */
  readonly stake?: string | number;
}

export interface OpportunitySettings extends CompareSettings {
  /** By default both. */
  readonly kind?: "arbitrage" | "value";
  /** A share, such as 0.02. */
  readonly minEdge?: string | number;
  /** Also list those that rest on a price far from all others. */
  readonly outliers?: boolean;
}

/** An arbitrage or a value bet in one canonical market. */
export interface Opportunity extends Pick<ComparedMarket, "market" | "name" | "market_type" | "line" | "period" | "stat" | "participant" | "main"> {
  readonly id: string;
  readonly kind: "arbitrage" | "value";
  readonly event: EventDetails;
  /** The profit as a share of the stake, after fees. It is certain for an arbitrage, and expected for a value bet. */
  readonly edge: string;
  /** What a value bet is measured against. */
  readonly fair?: Fair;
  readonly legs: readonly Leg[];
  /** What the legs' sizes have room for in all, in `stake_unit`. */
  readonly max_stake?: string;
  readonly stake_unit?: string;
  readonly rules_differ?: boolean;
  /** Set if a result can return the stakes. */
  readonly push?: boolean;
  readonly outlier?: boolean;
  /** Set if it rests on a price from a recording. */
  readonly recorded?: boolean;
  readonly since: number;
  /** As it was sent. Nothing renews it, so ask a watch what is usable. */
  readonly expires_at: number;
  readonly feeds: readonly string[];
  readonly stale_at?: number;
}

/** One bet of an opportunity. Its `market`, `selection`, `side`, `price` and `revision` make a check. */
export interface Leg extends Origin, Pick<ComparedSource, "bookmaker" | "bookmaker_name" | "updated_at" | "rules"> {
  /** The ID of the canonical selection. */
  readonly key: string;
  readonly name: string;
  readonly side: "back" | "lay";
  /** The worst that the stake reaches. */
  readonly price: string;
  /** The mean price after fees. */
  readonly net: string;
  /** Its part of the stake. That of a lay is its liability. */
  readonly share: string;
  readonly size: string | null;
  readonly size_unit?: string;
  readonly link?: string;
}

const SETTINGS = ["bookmakers", "reference", "method", "maxAgeMs", "stake", "kind", "minEdge", "outliers"];

/** Refuses a misspelt key, and leaves the values to the gateway. A filter's bookmakers add to the setting's. */
export function settingsQuery(filter: Filter, settings: OpportunitySettings): Query {
  for (const key of Object.keys(settings)) {
    if (!SETTINGS.includes(key)) throw new TypeError(`there is no setting ${key}: use ${SETTINGS.join(", ")}`);
  }
  const { method, maxAgeMs, stake, kind, minEdge, outliers } = settings;
  const bookmakers = [filter.bookmakers ?? [], settings.bookmakers ?? []].flat();
  const reference = [settings.reference ?? []].flat();
  return { bookmakers, reference, method, max_age_ms: maxAgeMs, stake, kind, min_edge: minEdge, outliers };
}

/** A list's parameters narrow each other, whereas a filter's lists add up. */
export function comparisonQuery(filter: Filter, settings: OpportunitySettings): Query {
  const { markets, events, sports, feeds } = filter;
  if ([markets, events, sports, feeds].some((list) => list?.length && list.length !== countNamed(filter))) {
    throw new TypeError("a list of comparisons takes only one of markets, events, sports and feeds");
  }
  return { market: markets, ...listQuery(filter), ...settingsQuery(filter, settings) };
}
