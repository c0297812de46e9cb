import type { Quote } from "@oddspine/client";
import type { Group } from "./catalogue.js";
import { typeOf } from "./names.js";

/** What people call a sport or a kind of bet, besides its own name. */
const SYNONYMS: Partial<Record<string, string>> = {
  soccer: "football",
  moneyline: "money line winner match odds 1x2 h2h",
  spread: "run line runline puck line point spread asian handicap",
  total: "totals over under o u",
  player_total: "player props",
  outright: "futures winner",
  both_to_score: "btts both teams to score",
};

/** Words that only stand between two teams. */
const CONNECTIVES = new Set(["v", "vs", "versus", "at"]);

/** Lower case with no accents, and a space before each word. */
function fold(text: string): string {
  return ` ${text}`.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ");
}

/** Each has a space before it, so that it is found only where a word starts. */
export function termsOf(search: string): string[] {
  const words = fold(search).split(" ").filter(Boolean);
  return words.filter((word) => words.length === 1 || !CONNECTIVES.has(word)).map((word) => ` ${word}`);
}

interface Texts {
  readonly event: string;
  readonly markets: ReadonlyMap<string, string>;
}

const texts = new WeakMap<Group, Texts>();

/** A canonical market is also found by the words of its sources, and so by each of their bookmakers. */
function textsOf({ quotes }: Group): Texts {
  const events = new Set<string>();
  const markets = new Map<string, string>();
  for (const quote of quotes) {
    const { event, name, market, canonical, participant, bookmaker_name: bookmaker, feed, selections } = quote;
    events.add([event.name, event.home, event.away, event.league, event.venue, event.sport, SYNONYMS[event.sport]].join(" "));
    const own = fold([name, market, participant, bookmaker, feed, SYNONYMS[typeOf(quote)], ...selections.map((selection) => selection.name)].join(" "));
    for (const id of canonical ? [market, canonical] : [market]) markets.set(id, (markets.get(id) ?? "") + own);
  }
  return { event: fold([...events].join(" ")), markets };
}

export function matches(group: Group, quote: Quote, terms: readonly string[]): boolean {
  if (terms.length === 0) return true;
  const known = texts.get(group) ?? textsOf(group);
  texts.set(group, known);
  return terms.every((term) => known.event.includes(term) || known.markets.get(quote.market)?.includes(term));
}
