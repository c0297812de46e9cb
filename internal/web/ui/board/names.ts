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

/** Oddspine's type for the bet. */
export function typeOf(quote: Quote): string {
  return quote.canonical_type ?? quote.market_type;
}

export function isSpread(quote: Quote): boolean {
  return typeOf(quote) === "spread" || typeOf(quote) === "stat_spread";
}

/** A spread's line has no sign here, because that is true of one side only. Each selection has its own. */
export function marketName(quote: Quote): string {
  const { name, market_type, market, line, period, participant } = quote;
  let text = name || words(market_type) || market;
  if (line && isSpread(quote)) {
    const size = line.replace("-", "");
    const bare = text.replace(/(spread|handicap) [+-]?[\d.]+/i, "$1");
    if (!bare.includes(size)) text = `${bare} ${Number(size) === 0 ? "" : "±"}${size}`;
  }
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

export function signed(handicap: number): string {
  const size = Number(Math.abs(handicap).toFixed(2));
  return size === 0 ? "0" : `${handicap > 0 ? "+" : "−"}${size}`;
}

/** Whether a selection is the side that its quote calls home, if that can be told. */
function isHome({ event, selections }: Quote, selection: Selection): boolean | undefined {
  const sideOf = ({ id, name }: Selection) => [[event.home, "home"], [event.away, "away"]].findIndex(([team, key]) => name === team || id === key);
  if (sideOf(selection) >= 0) return sideOf(selection) === 0;
  const other = selections.length === 2 ? selections.find(({ id }) => id !== selection.id) : undefined;
  return other && sideOf(other) >= 0 ? sideOf(other) === 1 : undefined;
}

/**
 * A selection's own signed handicap, or a total's line, or "". A provider may have the sides the other way
 * round, so a matched spread goes by the line in its canonical market's ID.
 */
export function lineOf(quote: Quote, selection: Selection): string {
  const { key, name } = selection;
  if (/^(yes|no)$/i.test(name)) return "";
  if (!isSpread(quote)) return typeOf(quote).endsWith("total") ? quote.line ?? "" : "";
  const matched = /spread@(-?[\d.]+)/.exec(quote.canonical ?? "")?.[1];
  if (matched && (key === "home" || key === "away")) return signed(key === "home" ? Number(matched) : -Number(matched));
  const home = isHome(quote, selection);
  return quote.line && home !== undefined ? signed(home ? Number(quote.line) : -Number(quote.line)) : "";
}

/** A selection's line, unless its name has that already. */
export function missingLine(quote: Quote, selection: Selection): string {
  const line = lineOf(quote, selection);
  const named = /[+\-−]\d[\d.]*|(?<=(?:over|under) )[\d.]+|\d+\+/i.test(selection.name);
  return named ? "" : line;
}

/** What a bet on a selection is on, as in "Athletics +1.5". */
export function selectionLabel(quote: Quote, selection: Selection): string {
  return `${selectionName(selection)} ${missingLine(quote, selection)}`.trimEnd();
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
