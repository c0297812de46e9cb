import { isList, isRecord } from "./json.js";
import type { Format } from "./quote.js";

/** One bet, as the customer saw it. */
export interface Bet {
  readonly market: string;
  readonly selection: string;
  /** That of the quote that was shown. */
  readonly revision: number;
  /** Only the policy `any` needs none. */
  readonly price?: string;
  /** By default the client's. */
  readonly format?: Format;
  /** By default `back`. */
  readonly side?: "back" | "lay";
  /** `exact` (the default) takes that price, `better` the best if it is no worse, and `any` the best. */
  readonly policy?: "exact" | "better" | "any";
  /** If given, so much must be on offer. */
  readonly size?: string;
}

/** Up to 64 bets that are accepted only together. The other fields are their defaults. */
export interface Multiple extends Pick<Bet, "format" | "side" | "policy"> {
  readonly legs: readonly Bet[];
}

export type Check = (Bet | Multiple) & {
  /** With one of up to 128 bytes, the check, its verdict and the quote judged are kept on record. */
  readonly ref?: string;
  /** Up to 1 KiB of your own JSON, kept with a check on record. */
  readonly meta?: unknown;
  /** Judges now, and again after the market's bet delay. Both must accept. */
  readonly wait?: boolean;
};

export type Outcome =
  | "unknown_market" | "unknown_selection" | "closed" | "suspended" | "expired"
  | "stale_revision" | "no_price" | "price_changed" | "no_size" | "same_market" | "ok";

/** The writer's answer, with the market's current revision, price and delay. */
export interface Verdict {
  readonly accepted: boolean;
  readonly reason: Outcome;
  readonly revision: number;
  readonly price?: string;
  readonly bet_delay_ms: number;
  readonly legs?: readonly Verdict[];
}

/** Takes an acceptance only if it is whole: a reply that leaves out a leg accepts nothing. */
export function readVerdict(reply: unknown, legs: number): Verdict {
  if (!isRecord(reply) || typeof reply.accepted !== "boolean" || typeof reply.reason !== "string") {
    throw new Error("the reply is no verdict");
  }
  const judged = isList(reply.legs) ? reply.legs.map((leg) => readVerdict(leg, 0)) : [];
  if (reply.accepted && (reply.reason !== "ok" || judged.length !== legs || judged.some((leg) => !leg.accepted))) {
    throw new Error("the verdict contradicts itself");
  }
  return reply as unknown as Verdict;
}
