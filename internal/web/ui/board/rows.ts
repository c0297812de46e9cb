import type { Quote } from "@oddspine/client";
import { computed, signal } from "@preact/signals";
import type { Group } from "./catalogue.js";
import { matches, termsOf } from "./search.js";
import { session } from "./session.js";
import { isDead } from "./standing.js";
import type { Sized } from "./virtual.js";

export interface Filters {
  readonly search: string;
  readonly sport: string;
  readonly feed: string;
  readonly inPlay: boolean;
  /** Whether to list the markets that were withdrawn, or closed with no result. */
  readonly dead: boolean;
}

export const NO_FILTERS: Filters = { search: "", sport: "", feed: "", inPlay: false, dead: false };
export const filters = signal(NO_FILTERS);

export function changeFilters(some: Partial<Filters>): void {
  filters.value = { ...filters.value, ...some };
}

/** A market, or the heading of an event, which shows the event as that market has it. */
export interface Row extends Sized {
  readonly market: string;
  readonly heading: boolean;
}

const HEADING_PX = 34;
const MARKET_PX = 48;

/** The markets of an event that pass the filters. With no feed chosen, a canonical market stands for its sources. */
export function wantedIn(group: Group, { search, sport, feed, inPlay, dead }: Filters): Quote[] {
  const markets = new Set(group.quotes.map((quote) => quote.market));
  const terms = search ? termsOf(search) : [];
  return group.quotes
    .filter((q) => (feed ? q.market.startsWith(`${feed}:`) : !markets.has(q.canonical ?? "")))
    .filter((q) => (!sport || q.event.sport === sport) && (!inPlay || (q.in_play && q.status !== "closed")))
    .filter((q) => (dead || !isDead(q)) && matches(group, q, terms));
}

function rowsOf(group: Group, wanted: Filters): Row[] {
  const rows = wantedIn(group, wanted).map(({ market }) => ({ key: market, size: MARKET_PX, market, heading: false }));
  return rows[0] ? [{ key: group.key, size: HEADING_PX, market: rows[0].market, heading: true }, ...rows] : rows;
}

/** Remembers each group's rows for as long as the filters stay. */
const sieve = computed(() => {
  const wanted = filters.value;
  const known = new WeakMap<Group, Row[]>();
  return (group: Group) => {
    const rows = known.get(group) ?? rowsOf(group, wanted);
    known.set(group, rows);
    return rows;
  };
});

export const rows = computed(() => session.value.catalogue.shelf.value?.groups.flatMap(sieve.value) ?? []);
