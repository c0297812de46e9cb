/** How prices are written: `1.909091`, `-110`, `10/11` or `0.52381`. */
export type Format = "decimal" | "american" | "fractional" | "probability";

export type Status = "open" | "suspended" | "closed";

export type SelectionStatus = "active" | "suspended" | "removed" | "won" | "placed" | "lost" | "void";

/** Why a market is not open. Later gateways may add reasons. */
export type Reason =
  | "provider" | "absent" | "gap" | "stale" | "disconnected" | "restart" | "mismatch" | "invalid" | "operator";

/** A price and the size on offer at it. A bookmaker states no size. */
export type Level = readonly [price: string, size: string | null];

/** One outcome of a market. */
export interface Selection {
  readonly id: string;
  readonly name: string;
  /** The ID of the same selection in the canonical market. */
  readonly key?: string;
  readonly status: SelectionStatus;
  /** What a customer can take, best first. */
  readonly back: readonly Level[];
  readonly lay: readonly Level[];
  readonly last?: string;
  readonly volume?: string;
  readonly sp?: string;
  readonly void_factor?: string;
  readonly dead_heat_factor?: string;
  readonly adjustment_factor?: string;
}

/** The game or race that a market is about. */
export interface MarketEvent {
  readonly id: string;
  readonly provider_id: string;
  readonly sport: string;
  readonly league: string;
  readonly name: string;
  readonly home?: string;
  readonly away?: string;
  readonly start?: number;
  readonly score?: string;
  readonly clock?: string;
}

/**
 * A market at one revision. Times are Unix milliseconds. A quote never changes: the next revision is a
 * new object, which shares the selections that stayed the same. So it has no expiry; ask the subscription.
 */
export interface Quote {
  readonly market: string;
  readonly revision: number;
  readonly generation: number;
  readonly status: Status;
  readonly reasons: readonly Reason[];
  readonly in_play: boolean;
  /** Whose prices these are, and what renews them. */
  readonly feed: string;
  /** On a canonical market: the market that it follows. */
  readonly source?: string;
  /** On a provider's market: the canonical market that it is a source of. */
  readonly canonical?: string;
  readonly epoch: number;
  readonly seq: number;
  readonly event_time: number;
  readonly ingest_time: number;
  readonly bet_delay_ms: number;
  readonly name: string;
  readonly market_type: string;
  readonly line?: string;
  readonly period?: string;
  readonly size_unit: string;
  /** Set on a source whose prices are from before the start of a game that is known to be in play. */
  readonly behind_play?: boolean;
  readonly certainty?: number;
  readonly cancels?: readonly { readonly start?: number; readonly end?: number }[];
  readonly event: MarketEvent;
  readonly selections: readonly Selection[];
}

/** A quote that was fetched once. Nothing renews its `expires_at`, which is on the gateway's clock. */
export interface FetchedQuote extends Quote {
  readonly expires_at: number;
}
