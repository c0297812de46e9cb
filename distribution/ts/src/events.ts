import type { Level, Reason, Rule, SelectionStatus, Status } from "./quote.js";

/** Picks events. An event must pass every field given. */
export interface EventFilter {
  /** Words that start words of the name of the event, or of its teams, players, league or venue. */
  readonly search?: string;
  readonly feeds?: readonly string[];
  readonly sports?: readonly string[];
  readonly leagues?: readonly string[];
  readonly inPlay?: boolean;
}

export interface EventSummary {
  readonly id: string;
  readonly name: string;
  readonly sport: string;
  readonly league: string;
  readonly home?: string;
  readonly away?: string;
  readonly start?: number;
  readonly in_play: boolean;
  readonly feeds: readonly string[];
  readonly market_count: number;
  readonly canonical_count: number;
}

/** An event with its providers side by side. Its `usable` fields say how things stood when it was read. */
export interface Comparison {
  readonly event: EventSummary;
  readonly markets: readonly ComparedMarket[];
  /** The IDs of markets that are neither canonical nor a source. */
  readonly other_markets: readonly string[];
}

interface Standing {
  readonly feed: string;
  readonly source: string;
  readonly status: Status;
  readonly reasons: readonly Reason[];
  readonly revision: number;
  readonly expires_at: number;
  readonly usable: boolean;
  /** Set if the feed plays a recording. */
  readonly recorded?: boolean;
}

/** A canonical market with its sources. */
export interface ComparedMarket extends Standing {
  readonly market: string;
  readonly name: string;
  readonly market_type: string;
  readonly line?: string;
  readonly period?: string;
  readonly stat?: string;
  readonly participant?: string;
  readonly main?: boolean;
  /** Absent within a `Comparison`, which has the event itself. */
  readonly event?: EventDetails;
  readonly best_margin: string | null;
  readonly sources: readonly ComparedSource[];
  readonly selections: readonly ComparedSelection[];
}

/** The game or race of a canonical market. */
export type EventDetails = Omit<EventSummary, "feeds" | "market_count" | "canonical_count"> & { readonly score?: string };

/** A selection's chance with no margin, and the price that goes with it. */
export interface Fair {
  readonly probability: string;
  readonly price: string;
}

export interface ComparedSource extends Standing {
  readonly markets: readonly string[];
  readonly bookmaker?: string;
  readonly bookmaker_name?: string;
  /** When a polled provider last confirmed all of the prices. */
  readonly updated_at?: number;
  readonly rules?: readonly Rule[];
  readonly size_unit: string;
  readonly margin: string | null;
  /** Set if its prices are far from those of all others. */
  readonly outlier: boolean;
}

export interface ComparedSelection {
  readonly id: string;
  readonly name: string;
  readonly status: SelectionStatus;
  readonly best_back: BestPrice | null;
  readonly best_lay: BestPrice | null;
  /** The back price that pays most after fees. */
  readonly best_net: (BestPrice & { readonly net: string }) | null;
  readonly fair: Fair | null;
  readonly prices: readonly SourcePrices[];
}

/** Where a price is from, in the terms of a check. */
export interface Origin {
  readonly source: string;
  readonly market: string;
  readonly selection: string;
  readonly revision: number;
}

export interface BestPrice extends Origin {
  readonly price: string;
  readonly size: string | null;
}

export interface SourcePrices extends Origin {
  readonly status: SelectionStatus;
  readonly usable: boolean;
  readonly back: readonly Level[];
  readonly lay: readonly Level[];
  /** With the source's margin taken out, by each method. */
  readonly probabilities: Readonly<Record<"multiplicative" | "power" | "shin", string>> | null;
  /** The back price after fees. */
  readonly net: string | null;
  /** The fair probability times `net`, less 1. */
  readonly edge: string | null;
}
