import type { Outcome } from "@oddspine/client";

const OUTCOMES: Partial<Record<string, string>> = {
  ok: "the price stood",
  unknown_market: "there is no such market",
  unknown_selection: "there is no such selection",
  closed: "the market is closed",
  suspended: "it is suspended",
  expired: "the feed has shown no sign of life in time",
  stale_revision: "more than the price has changed since it was picked",
  no_price: "nothing is on offer",
  price_changed: "the price has changed",
  no_size: "less than the stake is on offer",
  same_market: "another leg is on the same market",
} satisfies Record<Outcome, string>;

/** The reason of a check's verdict, in words. */
export function describeOutcome(reason: string): string {
  return OUTCOMES[reason] ?? reason;
}
