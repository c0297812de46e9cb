/** How prices are written: `1.909091`, `-110`, `10/11` or `0.52381`. */
export type Format = "decimal" | "american" | "fractional" | "probability";

export type Status = "open" | "suspended" | "closed";

export type SelectionStatus = "active" | "suspended" | "removed" | "won" | "placed" | "lost" | "void";

/** Why a market is not open. Later gateways may add reasons. */
export type Reason =
  | "provider" | "absent" | "gap" | "stale" | "disconnected" | "restart" | "mismatch" | "invalid" | "operator";

/** A price and the size on offer at it. A bookmaker states no size. */
export type Level = readonly [price: string, size: string | null];

/** What a venue charges: a share of net winnings, or rate × q × (1 − q) on a contract that costs q. */
export interface Fee {
  readonly model: "commission" | "per_contract";
  readonly rate: string;
}

/** A way in which a venue is known to settle unusually. Later gateways may add rules. */
export type Rule = "tie_half" | "absent_fair_price" | "retirement_stands";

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
  readonly projected_sp?: string;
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
  /** The local day, as 2026-08-15, of an event whose time is not known. */
  readonly date?: string;
  readonly venue?: string;
  readonly country?: string;
  /** Tells the races apart where the provider's event is a whole meeting. */
  readonly race?: string;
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
  /** Set if the feed plays a recording: the prices are from the past, whatever their status. */
  readonly recorded?: boolean;
  /** On a canonical market: the market that it follows. */
  readonly source?: string;
  /** On a provider's market: the canonical market that it is a source of. */
  readonly canonical?: string;
  readonly epoch: number;
  readonly seq: number;
  readonly event_time: number;
  readonly ingest_time: number;
  readonly bet_delay_ms: number;
  /** When a polled provider last confirmed the prices. */
  readonly updated_at?: number;
  readonly total_matched?: string;
  readonly name: string;
  readonly market_type: string;
  /** Oddspine's type for the bet, where `market_type` is the provider's own word for it. */
  readonly canonical_type?: string;
  readonly line?: string;
  readonly period?: string;
  /** What is counted, if not the game's own score. */
  readonly stat?: string;
  /** Whose count it is: a player's name, `home` or `away`. */
  readonly participant?: string;
  /** Set on the main line of a spread or total. */
  readonly main?: boolean;
  /** Whose price it is, where one feed carries several. */
  readonly bookmaker?: string;
  readonly bookmaker_name?: string;
  /** The provider's page for the market. */
  readonly link?: string;
  readonly fee?: Fee;
  readonly rules?: readonly Rule[];
  readonly winners?: number;
  readonly each_way_divisor?: string;
  readonly size_unit: string;
  /** Set on a source whose prices are from before the start of a game that is known to be in play. */
  readonly behind_play?: boolean;
  /** Set if the result lacks a factor that decides what a winner pays. */
  readonly result_incomplete?: boolean;
  readonly certainty?: number;
  readonly cancels?: readonly { readonly start?: number; readonly end?: number }[];
  readonly event: MarketEvent;
  readonly selections: readonly Selection[];
}

/** A quote that was fetched once. Nothing renews its `expires_at`, which is on the gateway's clock. */
export interface FetchedQuote extends Quote {
  readonly expires_at: number;
}
