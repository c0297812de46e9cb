import { isList } from "./json.js";
import type { Quote } from "./quote.js";

/** Picks the markets that any of the first four lists names, or all if they are empty. The rest narrow that. */
export interface Filter {
  readonly markets?: readonly string[];
  /** Oddspine's IDs or the providers'. */
  readonly events?: readonly string[];
  readonly sports?: readonly string[];
  readonly feeds?: readonly string[];
  readonly marketTypes?: readonly string[];
  readonly leagues?: readonly string[];
  /** Each is `FEED` or `FEED/BOOKMAKER`. */
  readonly bookmakers?: readonly string[];
  readonly stats?: readonly string[];
  /** `full_time` is the whole game. */
  readonly periods?: readonly string[];
  readonly main?: boolean;
  readonly inPlay?: boolean;
  readonly canonical?: boolean;
}

export type Query = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

const LISTS = ["markets", "events", "sports", "feeds", "marketTypes", "leagues", "bookmakers", "stats", "periods"];
const FLAGS = ["inPlay", "canonical", "main"];

/** Refuses a misspelt key or an empty entry, which could pick every market. */
export function copyFilter(filter: Filter): Filter {
  for (const [key, value] of Object.entries(filter)) {
    if (!LISTS.includes(key) && !FLAGS.includes(key)) {
      throw new TypeError(`a filter has no ${key}: use ${[...LISTS, ...FLAGS].join(", ")}`);
    }
    if (value !== undefined && LISTS.includes(key) && !(isList(value) && value.every((entry) => typeof entry === "string" && entry))) {
      throw new TypeError(`a filter's ${key} must be an array of strings, none of them empty`);
    }
  }
  return JSON.parse(JSON.stringify(filter)) as Filter;
}

export function named({ markets, events, sports, feeds }: Filter): Query {
  return { markets, events, sports, feeds };
}

export function where({ marketTypes, leagues, bookmakers, stats, periods, inPlay, canonical, main }: Filter): Query {
  return { market_types: marketTypes, leagues, bookmakers, stats, periods, in_play: inPlay, canonical, main };
}

export function countNamed({ markets = [], events = [], sports = [], feeds = [] }: Filter): number {
  return markets.length + events.length + sports.length + feeds.length;
}

/** As much of a filter as a list's query can say. Its parameters narrow each other, whereas a filter's lists add up. */
export function listQuery(filter: Filter): Query {
  const alone = (list?: readonly string[]) => (list?.length === countNamed(filter) ? list : undefined);
  return { event: alone(filter.events), sport: alone(filter.sports), feed: alone(filter.feeds), ...where(filter) };
}

export function matches(filter: Filter, quote: Quote): boolean {
  const { markets = [], events = [], sports = [], feeds = [] } = filter;
  const { event } = quote;
  const isNamed =
    markets.includes(quote.market) || events.includes(event.id) || events.includes(event.provider_id) ||
    sports.includes(event.sport) || feeds.includes(quote.feed);
  const canonical = quote.market.startsWith("c:");
  const main = quote.main ?? false;
  return (
    (isNamed || countNamed(filter) === 0) &&
    allows(filter.marketTypes, quote.market_type) &&
    allows(filter.leagues, event.league) &&
    (allows(filter.bookmakers, quote.feed) || allows(filter.bookmakers, quote.bookmaker && `${quote.feed}/${quote.bookmaker}`)) &&
    allows(filter.stats, quote.stat) &&
    allows(filter.periods, quote.period ?? "full_time") &&
    (filter.main ?? main) === main &&
    (filter.inPlay ?? quote.in_play) === quote.in_play &&
    (filter.canonical ?? canonical) === canonical
  );
}

function allows(list: readonly string[] = [], value = ""): boolean {
  return list.length === 0 || list.includes(value);
}

export function withQuery(path: string, query: Query): string {
  const params = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) {
    if (value === undefined || value === "") continue;
    for (const entry of typeof value === "object" ? value : [value]) params.append(key, String(entry));
  }
  const encoded = params.toString();
  return encoded ? `${path}?${encoded}` : path;
}
