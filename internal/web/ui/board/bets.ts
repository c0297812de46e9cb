import { type Bet, type Quote, Refusal, type Verdict } from "@oddspine/client";
import { effect, signal } from "@preact/signals";
import { token } from "../shared/token.js";
import type { Offer } from "./live.js";
import { eventName, marketName, selectionLabel, sellerName } from "./names.js";
import { oddsOf } from "./odds.js";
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
  readonly seller: string;
  readonly event: string;
  /** The canonical market, or else its own. */
  readonly family: string;
  /** Its market's sizes count contracts that each pay 1, and not stakes. */
  readonly inContracts: boolean;
}

/** A price as it was on show. */
export interface Pick extends Offer {
  readonly side: Side;
  /** Its part of an arbitrage's stake. That of a lay is its liability. */
  readonly share?: number;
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
  /** By leg, the parts of the stake that the last arbitrage to be added needs. */
  readonly shares?: ReadonlyMap<string, number>;
  readonly answer?: Answer | "awaited";
}

export const slip = signal<Slip>({ legs: [], kind: "singles", stake: "" });

// A slip belongs to whoever made it.
let owner = token.peek();
effect(() => {
  if (token.value !== owner) slip.value = { legs: [], kind: "singles", stake: "" };
  owner = token.value;
});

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

function legOf({ seen: { quote }, selection, side }: Pick): Leg | undefined {
  const { market, revision } = quote;
  const price = selection[side][0]?.[0];
  if (!price || !session.value.live.subscription.usable(market, selection.id)) return undefined;
  return {
    key: keyOf(market, selection.id, side), bet: { market, selection: selection.id, side, price, revision },
    name: selectionLabel(quote, selection), context: `${marketName(quote)} · ${eventName(quote)}`, seller: sellerName(quote),
    event: quote.event.id || market, family: quote.canonical ?? market, inContracts: ["contracts", "shares"].includes(quote.size_unit),
  };
}

/** Adds all of the picks or none, so that the slip never has a part of an arbitrage. */
export function pickAll(picks: readonly Pick[]): void {
  const added = picks.flatMap((pick) => legOf(pick) ?? []);
  const legs = [...slip.value.legs.filter(({ key }) => !added.some((leg) => leg.key === key)), ...added];
  if (added.length < picks.length || legs.length > MOST_LEGS) return;
  changeSlip({ legs });
  if (picks.length > 1) changeSlip({ kind: "singles", shares: new Map(added.map(({ key }, i) => [key, picks[i]?.share ?? 0])) });
}

/** While the slip has just an arbitrage's legs, the stake is shared among them. Returns a leg's part. */
export function shareOf(key: string): number | undefined {
  const { legs, shares } = slip.value;
  return !isMultiple() && shares?.size === legs.length && legs.every((leg) => shares.has(leg.key)) ? shares.get(key) : undefined;
}

export function togglePick(pick: Pick): void {
  const { seen: { quote: { market } }, selection, side } = pick;
  if (isPicked(market, selection.id, side)) removeLeg(keyOf(market, selection.id, side));
  else pickAll([pick]);
}

/** A leg beside its market as that is now. */
export interface Review {
  readonly leg: Leg;
  /** Why it has no usable price, or "". */
  readonly barred: string;
  /** What there is to accept, if its price, line or seller has changed, or the writer found the leg out of date. */
  readonly fresh?: Leg;
  readonly quote?: Quote;
  readonly verdict?: Verdict;
}

/** All that a customer agrees to. */
export function termsOf({ bet, name, context, seller }: Leg): string {
  return JSON.stringify([bet.price, name, context, seller]);
}

export function review(leg: Leg): Review {
  const { bet } = leg;
  const { answer } = slip.value;
  const verdict = answer === "awaited" ? undefined : answer?.verdicts.get(leg.key);
  const offer = session.value.live.readOffer(bet.market, bet.selection);
  if (!offer) return { leg, verdict, barred: "No longer on the board" };
  const { seen, selection } = offer;
  const barred = objection(seen.standing, selection);
  const price = selection[bet.side][0]?.[0];
  if (barred || !price) return { leg, verdict, barred: barred || "No price on offer" };
  const now = legOf({ seen, selection, side: bet.side });
  const outdated = now && (termsOf(now) !== termsOf(leg) || verdict?.reason === "stale_revision");
  return { leg, verdict, barred, quote: seen.quote, fresh: outdated ? now : undefined };
}

export function accept(reviews: readonly Review[]): void {
  changeSlip({ legs: reviews.map(({ leg, fresh }) => fresh ?? leg) });
}

export function isMultiple(): boolean {
  return slip.value.kind === "multiple" && slip.value.legs.length > 1;
}

/** The stake as a number, or undefined. A comma before one or two digits is a decimal mark, and "1,250" could mean either. */
export function stakeAmount(): number | undefined {
  const text = slip.value.stake.replace(/,(?=\d{0,2}$)/, ".");
  return /^\d{0,9}(\.\d{0,6})?$/.test(text) && Number(text) > 0 ? Number(text) : undefined;
}

/** A leg with the size that the stake takes. */
function sized({ key, bet, inContracts }: Leg): Bet {
  let stake = stakeAmount();
  if (stake === undefined) return bet;
  const odds = oddsOf(bet.price);
  const share = shareOf(key);
  if (share !== undefined) stake *= bet.side === "lay" ? share / (odds - 1) : share;
  return { ...bet, size: (inContracts ? stake * odds : stake).toFixed(6) };
}

/** Why the slip cannot be checked as it is, or "". */
export function flaw(): string {
  const { legs, stake } = slip.value;
  if (stake && stakeAmount() === undefined) return "Write the stake as a number above zero, such as 12.50.";
  if (!isMultiple()) return "";
  if (legs.some((leg) => leg.bet.side === "lay")) return "A multiple takes only back prices.";
  const repeats = (ids: readonly string[]) => new Set(ids).size < ids.length;
  if (repeats(legs.map((leg) => leg.event))) return "A multiple takes one selection from each event.";
  // Matching can give a market another event between two picks.
  return repeats(legs.map((leg) => leg.bet.market)) ? "A multiple takes one selection from each market." : "";
}

/** Puts the slip to the writer: a multiple as one check, and singles each as their own. Every leg must have room for the stake. */
export async function check(): Promise<void> {
  changeSlip({ answer: "awaited" });
  const asked = slip.value;
  const { client } = session.value;
  const verdicts = new Map<string, Verdict>();
  const checks = isMultiple()
    ? [client.check({ legs: asked.legs.map(sized) }).then(({ legs }) => legs?.forEach((verdict, i) => verdicts.set(asked.legs[i]?.key ?? "", verdict)))]
    : asked.legs.map(async (leg) => void verdicts.set(leg.key, await client.check(sized(leg))));
  const failed = (await Promise.allSettled(checks)).find((result) => result.status === "rejected");
  const failure = failed && (failed.reason instanceof Refusal ? failed.reason.detail : "the gateway did not answer");
  if (slip.value === asked) changeSlip({ answer: { time: new Date(), verdicts, failure } });
}
