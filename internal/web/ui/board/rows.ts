import type { Quote } from "@oddspine/client";
import { computed, signal } from "@preact/signals";
import type { Group } from "./catalogue.js";
import { session } from "./session.js";

export interface Filters {
  readonly search: string;
  readonly sport: string;
  readonly feed: string;
  readonly inPlay: boolean;
}

export const NO_FILTERS: Filters = { search: "", sport: "", feed: "", inPlay: false };
export const filters = signal(NO_FILTERS);

/** A market, or the heading of an event, which shows the event as that market has it. */
export interface Row {
  readonly key: string;
  readonly market: string;
  readonly heading: boolean;
}

const searchTexts = new WeakMap<Group | Quote, string>();

/** Lower case with no accents, and a space before each word. */
function fold(text: string): string {
  return ` ${text}`.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ");
}

function searchText(owner: Group | Quote): string {
  let text = searchTexts.get(owner);
  if (text === undefined) {
    const names = "quotes" in owner
      ? owner.quotes.map(({ event }) => [event.name, event.home, event.away, event.league, event.venue, event.sport].join(" "))
      : [owner.name, owner.market, owner.participant, owner.bookmaker_name, ...owner.selections.map((selection) => selection.name)];
    searchTexts.set(owner, (text = fold(names.join(" "))));
  }
  return text;
}

/** With no feed chosen, a canonical market stands for its sources. */
function rowsOf(group: Group, { sport, feed, inPlay }: Filters, terms: readonly string[]): Row[] {
  const markets = new Set(group.quotes.map((quote) => quote.market));
  const rows = group.quotes
    .filter((q) => (feed ? q.market.startsWith(`${feed}:`) : !markets.has(q.canonical ?? "")))
    .filter((q) => (!sport || q.event.sport === sport) && (!inPlay || (q.in_play && q.status !== "closed")))
    .filter((q) => terms.every((term) => searchText(group).includes(term) || searchText(q).includes(term)))
    .map(({ market }) => ({ key: market, market, heading: false }));
  return rows[0] ? [{ key: group.key, market: rows[0].market, heading: true }, ...rows] : rows;
}

/** Remembers each group's rows for as long as the filters stay. */
const sieve = computed(() => {
  const wanted = filters.value;
  const terms = fold(wanted.search).split(" ").filter(Boolean).map((term) => ` ${term}`);
  const known = new WeakMap<Group, Row[]>();
  return (group: Group) => {
    const rows = known.get(group) ?? rowsOf(group, wanted, terms);
    known.set(group, rows);
    return rows;
  };
});

export const rows = computed(() => session.value.catalogue.shelf.value?.groups.flatMap(sieve.value) ?? []);
