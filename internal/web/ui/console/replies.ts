// What the admin routes answer. Times are Unix milliseconds.

export interface Stream {
  readonly name: string;
  readonly linked: boolean;
  readonly epoch: number;
  readonly seq: number;
  readonly reasons: readonly string[];
  readonly awaits_handoff?: boolean;
  readonly lag_ms: number;
  readonly source_lag_ms: number;
  readonly silence_ms: number;
}

export interface Feed {
  readonly name: string;
  readonly kind: string;
  readonly recorded: boolean;
  readonly cause?: string;
  readonly open: number;
  readonly suspended: number;
  readonly followed: number;
  readonly streams: readonly Stream[];
  readonly omissions?: readonly { readonly cause: string; readonly count: number; readonly example: string }[];
  readonly facts?: readonly { readonly name: string; readonly value: string }[];
}

export interface Scope {
  readonly market?: string;
  readonly selection?: string;
  readonly event?: string;
  readonly feed?: string;
  readonly everything?: boolean;
}

export interface Hold extends Scope {
  readonly id: string;
  readonly by: string;
  readonly reason: string;
  readonly time: number;
}

export interface Found extends Scope {
  /** Absent if no feed lists it. */
  readonly name?: string;
  readonly league?: string;
  readonly start?: number;
}

export interface Coverage extends Found {
  readonly markets: number;
  readonly sellers?: readonly string[];
  /** Who else offers the same bets, and the scope that covers them too. */
  readonly still_open?: readonly string[];
  readonly wider?: Scope;
  readonly parts?: readonly Found[];
  readonly prices?: readonly { readonly name: string; readonly price: string }[];
}

/** A shard's holds on everything, or why they are not known. */
export interface ShardStops {
  readonly shard: string;
  readonly holds: readonly Hold[];
  readonly unknown?: string;
}

export interface HoldReceipt {
  readonly markets: number;
  readonly still_open?: readonly string[];
  readonly remaining?: readonly Hold[];
  readonly unconfirmed?: readonly { readonly shard: string; readonly cause: string }[];
}

export type Outcome = "agreed" | "differed" | "failed";
export type Condition = "running" | "stalled" | "down" | "killed";

export interface Overview {
  readonly shard: string;
  readonly ready: boolean;
  readonly time: number;
  readonly feeds: readonly Feed[];
  readonly counted_ms: number;
  readonly faulted: Readonly<Partial<Record<string, number>>>;
  readonly holds: readonly Hold[];
  readonly hold_count: number;
  readonly storage: { readonly bytes: number; readonly free_bytes: number; readonly oldest_time: number; readonly halted?: string };
  readonly reconciliation?: {
    readonly outcome: Outcome; readonly time: number; readonly differences: number;
    readonly unmended?: readonly { readonly url: string; readonly time: number; readonly differences: number }[];
  };
  readonly demo?: { readonly board?: string; readonly providers: Readonly<Partial<Record<string, Condition>>> };
}

export interface Status {
  readonly role?: string;
  readonly ready: boolean;
}

export interface Sample {
  readonly time: number;
  readonly feeds: Readonly<Partial<Record<string, { readonly inputs: number; readonly lag_ms: number | null; readonly in_sync: boolean }>>>;
}

export interface FeedEvent {
  readonly id: number;
  readonly time: number;
  readonly feed: string;
  readonly kind: string;
  readonly detail?: string;
  readonly count: number;
  readonly first_time: number;
}

export interface Source {
  readonly key: string;
  readonly sport?: string;
  readonly league?: string;
  readonly name?: string;
  readonly home?: string;
  readonly away?: string;
  readonly start?: number;
  /** The local day, where the time is not known. */
  readonly date?: string;
  readonly venue?: string;
}

export interface Suggestion {
  readonly id: string;
  readonly source: Source;
  readonly target: Source;
  readonly ruling: "same" | "swapped";
  /** What speaks against the pair, and what speaks for it. */
  readonly why: string;
  readonly agreed: string;
}

export interface Decision {
  readonly source: string;
  readonly target: string;
  readonly ruling: "same" | "swapped" | "different";
}

export interface Spelling {
  readonly sport: string;
  readonly spelling: string;
  readonly name: string;
}

export interface Review {
  readonly suggestions: readonly Suggestion[];
  readonly decisions: readonly Decision[];
  /** Those that the decisions name. */
  readonly sources: readonly Source[];
  readonly spellings: readonly Spelling[];
  readonly markets: readonly { readonly source: string; readonly target: string }[];
}

export interface ReplayReport {
  readonly from: number;
  readonly from_time: number;
  readonly to: number;
  readonly to_time: number;
  readonly inputs: number;
  readonly updates: number;
  readonly checks: number;
  readonly digest?: string;
  readonly differences: number;
  readonly named?: readonly {
    readonly position: number; readonly in: string; readonly market?: string; readonly stream?: string;
    readonly field: string; readonly stored: string; readonly rebuilt: string;
  }[];
  readonly unverified?: readonly { readonly why: string }[];
  readonly notes?: readonly string[];
}

export interface Job {
  readonly id: string;
  readonly request: { readonly kind: string; readonly feed?: string; readonly market?: string; readonly from?: string; readonly by?: string };
  readonly state: "running" | "done" | "failed" | "cancelled";
  readonly started: number;
  readonly ended?: number;
  readonly progress: { readonly inputs: number; readonly share: number };
  readonly error?: string;
  readonly results: number;
  readonly report?: ReplayReport;
}

export interface GatewayResult {
  readonly url: string;
  readonly outcome: Outcome;
  readonly problem?: string;
  readonly comparison?: {
    readonly total: number;
    readonly gateway: { readonly markets: number; readonly active_selections: number };
    readonly differences: readonly {
      readonly market: string; readonly selection?: string; readonly field: string; readonly writer: string; readonly gateway: string;
    }[] | null;
  };
  readonly after_fix?: GatewayResult;
}

export interface Run {
  readonly by: string;
  readonly outcome: Outcome;
  readonly time: number;
  readonly duration_ms: number;
  readonly position: number;
  readonly differences: number;
  readonly gateways: readonly GatewayResult[] | null;
}

export interface Action {
  readonly position: number;
  readonly time: number;
  readonly by?: string;
  readonly action: string;
  readonly sentence: string;
  readonly refusal?: string;
}
