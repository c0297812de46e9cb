import { type Bet, type Quote, Refusal, type Selection, type Verdict } from "@oddspine/client";
import { signal } from "@preact/signals";
import { eventName, marketName, selectionName } from "./names.js";
import { session } from "./session.js";
import { objection } from "./standing.js";

export type Side = "back" | "lay";

/** A price that the customer has accepted. It changes only when they accept another. */
export interface Leg {
  readonly key: string;
  readonly bet: Bet & { readonly price: string; readonly side: Side };
  /** The names are kept, as the market may go. */
  readonly name: string;
  readonly context: string;
  readonly event: string;
}

/** The writer's answers to the slip as it stood. */
export interface Answer {
  readonly time: Date;
  readonly verdicts: ReadonlyMap<string, Verdict>;
  /** Why some or all of them are missing. */
  readonly failure?: string;
}

export const MOST_LEGS = 20;

interface Slip {
  readonly legs: readonly Leg[];
  readonly kind: "singles" | "multiple";
  readonly stake: string;
  readonly answer?: Answer | "awaited";
}

export const slip = signal<Slip>({ legs: [], kind: "singles", stake: "" });

/** Any change drops the answer, which was for another slip. */
export function changeSlip(some: Partial<Slip>): void {
  slip.value = { ...slip.value, answer: undefined, ...some };
}

function keyOf(market: string, selection: string, side: Side): string {
  return JSON.stringify([market, selection, side]);
}

export function isPicked(market: string, selection: string, side: Side): boolean {
  return slip.value.legs.some(({ bet }) => bet.market === market && bet.selection === selection && bet.side === side);
}

export function removeLeg(key: string): void {
  changeSlip({ legs: slip.value.legs.filter((leg) => leg.key !== key) });
}

/** The quote is the one that was on show. */
export function togglePick(quote: Quote, selection: Selection, side: Side): void {
  const { market, revision } = quote;
  const key = keyOf(market, selection.id, side);
  const price = selection[side][0]?.[0];
  const { legs } = slip.value;
  if (isPicked(market, selection.id, side)) {
    removeLeg(key);
  } else if (price && legs.length < MOST_LEGS && session.value.live.subscription.usable(market, selection.id)) {
    const names = { name: selectionName(selection), context: `${marketName(quote)} · ${eventName(quote)}`, event: quote.event.id || market };
    changeSlip({ legs: [...legs, { key, bet: { market, selection: selection.id, side, price, revision }, ...names }] });
  }
}

/** A leg beside its market as that is now. */
export interface Review {
  readonly leg: Leg;
  /** Why it has no usable price, or "". */
  readonly barred: string;
  /** What there is to accept, if the price has moved or the writer found the leg out of date. */
  readonly fresh?: Leg["bet"];
  readonly verdict?: Verdict;
}

export function review(leg: Leg): Review {
  const { bet } = leg;
  const { answer } = slip.value;
  const verdict = answer === "awaited" ? undefined : answer?.verdicts.get(leg.key);
  const seen = session.value.live.read(bet.market);
  const selection = seen?.quote.selections.find(({ id }) => id === bet.selection);
  if (!seen || !selection) return { leg, verdict, barred: "No longer on the board" };
  const barred = objection(seen.standing, selection);
  const price = selection[bet.side][0]?.[0];
  if (barred || !price) return { leg, verdict, barred: barred || "No price on offer" };
  const outdated = price !== bet.price || verdict?.reason === "stale_revision";
  return { leg, verdict, barred, fresh: outdated ? { ...bet, price, revision: seen.quote.revision } : undefined };
}

export function accept(reviews: readonly Review[]): void {
  changeSlip({ legs: reviews.map(({ leg, fresh }) => ({ ...leg, bet: fresh ?? leg.bet })) });
}

export function isMultiple(): boolean {
  return slip.value.kind === "multiple" && slip.value.legs.length > 1;
}

/** Why the slip cannot be checked as it is, or "". */
export function flaw(): string {
  const { legs, stake } = slip.value;
  if (stake && !(/^\d{0,9}(\.\d{0,6})?$/.test(stake) && Number(stake) > 0)) return "Write the stake as a number above zero, such as 12.50.";
  if (!isMultiple()) return "";
  if (legs.some((leg) => leg.bet.side === "lay")) return "A multiple takes only back prices.";
  const repeats = (ids: readonly string[]) => new Set(ids).size < ids.length;
  if (repeats(legs.map((leg) => leg.event))) return "A multiple takes one selection from each event.";
  // Matching can give a market another event between two picks.
  return repeats(legs.map((leg) => leg.bet.market)) ? "A multiple takes one selection from each market." : "";
}

/** Puts the slip to the writer: a multiple as one check, and singles each as their own, with the stake as the size. */
export async function check(): Promise<void> {
  changeSlip({ answer: "awaited" });
  const asked = slip.value;
  const { client } = session.value;
  const verdicts = new Map<string, Verdict>();
  const checks = isMultiple()
    ? [client.check({ legs: asked.legs.map((leg) => leg.bet) }).then(({ legs }) => legs?.forEach((verdict, i) => verdicts.set(asked.legs[i]?.key ?? "", verdict)))]
    : asked.legs.map(async ({ key, bet }) => void verdicts.set(key, await client.check({ ...bet, size: asked.stake ? String(Number(asked.stake)) : undefined })));
  const failed = (await Promise.allSettled(checks)).find((result) => result.status === "rejected");
  const failure = failed && (failed.reason instanceof Refusal ? failed.reason.detail : "the gateway did not answer");
  if (slip.value === asked) changeSlip({ answer: { time: new Date(), verdicts, failure } });
}
