import type { Quote } from "@oddspine/client";
import { computed, signal } from "@preact/signals";
import { stored } from "../shared/stored.js";
import type { Group } from "./catalogue.js";
import { isCanonical, typeOf, words } from "./names.js";
import { filters, NO_FILTERS, wantedIn } from "./rows.js";
import { type Seller, sellerId, sellersOf } from "./sellers.js";
import { session } from "./session.js";
import { isDead } from "./standing.js";
import type { Sized } from "./virtual.js";

const GAME_PX = 38;
const OUTCOME_PX = 42;
/** The rest of a long field is in the market's own pane. */
const MOST_OUTCOMES = 40;
const MAIN_TYPES = ["moneyline", "spread", "total", "outright"];

/** A row of the odds screen that names a game. */
export interface GameLine extends Sized {
  readonly kind: "game";
  readonly market: string;
  /** How many alternate lines and props it has. */
  readonly others: number;
  readonly opened: boolean;
}

/** A row with one selection of a canonical market. */
export interface OutcomeLine extends Sized {
  readonly kind: "outcome";
  readonly market: string;
  readonly selection: string;
  readonly first: boolean;
  /** By seller, the markets to look for the selection in. In a main spread or total, those have the seller's own main line. */
  readonly offers: ReadonlyMap<string, readonly string[]>;
}

export type Line = GameLine | OutcomeLine;

export interface League {
  readonly key: string;
  readonly name: string;
  readonly sport: string;
  readonly league: string;
}

interface Game {
  readonly group: Group;
  readonly league: League;
  /** The canonical markets that pass the filters. */
  readonly wanted: readonly Quote[];
}

const games = computed(() => {
  const wanted = { ...NO_FILTERS, search: filters.value.search, inPlay: filters.value.inPlay, dead: filters.value.dead };
  return (session.value.catalogue.shelf.value?.groups ?? []).flatMap((group): Game[] => {
    const canonical = wantedIn(group, wanted).filter(isCanonical);
    if (!canonical[0]) return [];
    const { sport, league } = canonical[0].event;
    return [{ group, wanted: canonical, league: { key: `${sport}/${league}`, name: league || words(sport) || "Other", sport, league } }];
  });
});

/** In order of their next games. */
export const leagues = computed(() => [...new Map(games.value.map(({ league }) => [league.key, league])).values()]);

export const chosenLeague = stored("localStorage", "league");
let lastLeague = "";

/** The league on show stays for as long as it has a game, even if another's game now comes first. */
export const league = computed(() => {
  const shown = [chosenLeague.value, lastLeague].flatMap((key) => leagues.value.find((candidate) => candidate.key === key) ?? [])[0] ?? leagues.value[0];
  lastLeague = shown?.key ?? "";
  return shown;
});

const shownGames = computed(() => games.value.filter((game) => game.league.key === league.value?.key));

export const sellers = computed<Seller[]>(() => sellersOf(shownGames.value.flatMap(({ group }) => group.quotes.filter((quote) => quote.canonical))));

/** The games whose alternate lines and props are on show. */
const opened = signal<ReadonlySet<string>>(new Set());

export function toggleGame(key: string): void {
  const keys = new Set(opened.value);
  if (!keys.delete(key)) keys.add(key);
  opened.value = keys;
}

/** Where no provider marks a main line, it is the one with the most sources. */
function mainOf(type: string, { group, wanted }: Game): Quote | undefined {
  const sources = (quote: Quote) => group.quotes.filter((source) => source.canonical === quote.market && !isDead(source)).length;
  const worth = (quote: Quote) => (isDead(quote) ? 0 : 2e6) + (quote.main ? 1e6 : 0) + sources(quote);
  return wanted.filter((quote) => quote.market_type === type && !quote.period).sort((a, b) => worth(b) - worth(a))[0];
}

function offersOf(canonical: Quote, { quotes }: Group, main: boolean): Map<string, string[]> {
  const listed = quotes.filter((quote) => quote.canonical && (filters.value.dead || !isDead(quote)));
  const bySeller = (some: readonly Quote[]) => [...Map.groupBy(some, sellerId)].map(([id, own]) => [id, own.map(({ market }) => market)] as const);
  const sameKind = new Set(quotes.filter((quote) => isCanonical(quote) && quote.market_type === canonical.market_type && !quote.period).map(({ market }) => market));
  const ownMain = main && canonical.line ? listed.filter((quote) => quote.main && !isDead(quote) && sameKind.has(quote.canonical ?? "")) : [];
  return new Map([...bySeller(listed.filter((quote) => quote.canonical === canonical.market)), ...bySeller(ownMain)]);
}

/** A main line's rows keep their keys and places when the line moves. */
function outcomesOf(canonical: Quote, group: Group, main: boolean): OutcomeLine[] {
  const offers = offersOf(canonical, group, main);
  const slot = main ? `${group.key} ${typeOf(canonical)}` : canonical.market;
  return canonical.selections.slice(0, MOST_OUTCOMES).map(({ id }, i) => (
    { kind: "outcome", key: `${slot} ${id}`, size: OUTCOME_PX, market: canonical.market, selection: id, first: i === 0, offers }
  ));
}

function linesOf(game: Game): Line[] {
  const { group, wanted } = game;
  const main = MAIN_TYPES.flatMap((type) => mainOf(type, game) ?? []);
  const others = wanted.filter((quote) => !main.includes(quote));
  // A search for a player finds no main line, and then the props are what was asked for.
  const isOpen = opened.value.has(group.key) !== (main.length === 0 && filters.value.search !== "");
  return [
    { kind: "game", key: group.key, size: GAME_PX, market: wanted[0]?.market ?? "", others: others.length, opened: isOpen },
    ...main.flatMap((quote) => outcomesOf(quote, group, true)),
    ...(isOpen ? others.flatMap((quote) => outcomesOf(quote, group, false)) : []),
  ];
}

export const lines = computed(() => shownGames.value.flatMap(linesOf));
