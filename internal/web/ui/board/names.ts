import type { Quote, Rule, Selection } from "@oddspine/client";

/** Turns an identifier such as `horse_racing` into words. */
export function words(identifier: string): string {
  return identifier.charAt(0).toUpperCase() + identifier.slice(1).replaceAll("_", " ");
}

export function eventName({ event, name, market }: Quote): string {
  if (event.name) return event.name;
  if (event.home && event.away) return `${event.home} v ${event.away}`;
  return event.id ? `Event ${event.provider_id || event.id}` : name || market;
}

export function marketName({ name, market_type, market, line, period, participant }: Quote): string {
  let text = name || words(market_type) || market;
  if (participant && market_type === "player_total" && !text.includes(participant)) text = `${participant} · ${text}`;
  if (line && !text.includes(line.replace("-", ""))) text += ` ${line}`;
  if (period && !text.toLowerCase().includes(period.replaceAll("_", " "))) text += ` · ${words(period)}`;
  return text;
}

/** Whose prices a quote has. */
export function sellerName({ bookmaker_name, bookmaker, feed }: Quote): string {
  return bookmaker_name ?? bookmaker ?? feed;
}

/** The feed that a quote is from, with the bookmaker where the feed has several. */
export function originName(quote: Quote): string {
  return quote.bookmaker ? `${quote.feed} · ${sellerName(quote)}` : quote.feed;
}

const RULES: Readonly<Partial<Record<Rule, string>>> = {
  tie_half: "A tie pays half to each side.",
  absent_fair_price: "If the player does not play, it settles at a fair price.",
  retirement_stands: "A retirement counts as a defeat.",
};

export function ruleText(rule: Rule): string {
  return RULES[rule] ?? `${words(rule)}.`;
}

export function selectionName({ name, id }: Pick<Selection, "name" | "id">): string {
  return name || id;
}

export function isCanonical(quote: Quote): boolean {
  return quote.market.startsWith("c:");
}

export function count(n: number, noun: string): string {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
const today = new Intl.DateTimeFormat(undefined, clock);
const thisYear = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", ...clock });
const longAgo = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", year: "numeric" });

/** The nearer a time is, the less of its date is given. */
export function showTime(time: number): string {
  const [then, now] = [new Date(time), new Date()];
  if (Number.isNaN(then.getTime())) return "";
  if (then.getFullYear() !== now.getFullYear()) return longAgo.format(then);
  return (then.toDateString() === now.toDateString() ? today : thisYear).format(then);
}
