import type { Change, Quote, Subscription } from "@oddspine/client";
import { signal } from "@preact/signals";
import { mayMoveRows } from "./aim.js";
import { eventName, isCanonical, marketName } from "./names.js";
import { isDead } from "./standing.js";

/** An event and its markets. Its quotes are as old as its last change of shape, so their prices are not for show. */
export interface Group {
  readonly key: string;
  readonly name: string;
  readonly start: number;
  readonly finished: boolean;
  /** Canonical markets come first. */
  readonly quotes: readonly Quote[];
}

export interface Shelf {
  readonly groups: readonly Group[];
  readonly sports: readonly string[];
  readonly feeds: readonly string[];
  /** The feeds that play recordings. */
  readonly recorded: readonly string[];
}

/** The list changes its shape no more often than this. */
const RESHELVE_MS = 500;
const NO_START = Number.MAX_SAFE_INTEGER;
/** These come before all other markets, the last of them first. */
const FIRST_TYPES = ["total", "spread", "moneyline"];
const collator = new Intl.Collator(undefined, { numeric: true });

/** Keeps markets grouped by event and in order. A change of price leaves it alone. */
export class Catalogue {
  /** Undefined until the first sync has ended. */
  readonly shelf = signal<Shelf | undefined>(undefined);
  readonly #members = new Map<string, Set<string>>();
  readonly #groups = new Map<string, Group>();
  readonly #touched = new Set<string>();
  #due = false;

  constructor(private readonly subscription: Subscription) {
    subscription.onUpdate(({ changes, state }) => {
      for (const change of changes) if (changesShape(change)) this.#file(change);
      if (state !== "live") return;
      if (!this.shelf.peek()) {
        this.#reshelve();
      } else if (this.#touched.size > 0 && !this.#due) {
        this.#due = true;
        this.#reshelveSoon(performance.now());
      }
    });
  }

  /** The IDs of the markets that a canonical one is made from. */
  sourcesOf(canonical: Quote): string[] {
    const quotes = this.shelf.value ? this.#groups.get(groupKey(canonical))?.quotes : undefined;
    return (quotes ?? []).filter((quote) => quote.canonical === canonical.market).map((quote) => quote.market).sort();
  }

  #file({ market, quote, previous }: Change): void {
    if (previous) {
      this.#members.get(groupKey(previous))?.delete(market);
      this.#touched.add(groupKey(previous));
    }
    if (quote) {
      const key = groupKey(quote);
      this.#members.set(key, (this.#members.get(key) ?? new Set<string>()).add(market));
      this.#touched.add(key);
    }
  }

  #reshelveSoon(since: number): void {
    setTimeout(() => (mayMoveRows(since) ? this.#reshelve() : this.#reshelveSoon(since)), RESHELVE_MS);
  }

  #reshelve(): void {
    this.#due = false;
    // What stays is in order already, which makes the sort nearly free.
    const groups = (this.shelf.peek()?.groups ?? []).filter((group) => !this.#touched.has(group.key));
    for (const key of this.#touched) {
      const group = groupOf(key, [...(this.#members.get(key) ?? [])].flatMap((id) => this.subscription.quotes.get(id) ?? []));
      if (group) {
        this.#groups.set(key, group);
        groups.push(group);
      } else {
        this.#groups.delete(key);
        this.#members.delete(key);
      }
    }
    this.#touched.clear();
    groups.sort((a, b) => Number(a.finished) - Number(b.finished) || a.start - b.start || byText(a.name, b.name) || byText(a.key, b.key));
    const [sports, feeds] = [new Set<string>(), new Set<string>()];
    const recorded = new Set<string>();
    for (const { quotes } of groups) {
      for (const quote of quotes) {
        sports.add(quote.event.sport);
        feeds.add(quote.feed);
        if (quote.recorded) recorded.add(quote.feed);
      }
    }
    this.shelf.value = { groups, sports: [...sports].sort(), feeds: [...feeds].sort(), recorded: [...recorded].sort() };
  }
}

/** A market with no event stands alone. */
function groupKey(quote: Quote): string {
  return quote.event.id ? `event ${quote.event.id}` : `alone ${quote.market}`;
}

function changesShape({ quote: now, previous: was }: Change): boolean {
  if (!now || !was) return true;
  const [a, b] = [now.event, was.event];
  return (
    now.canonical !== was.canonical || now.in_play !== was.in_play || now.name !== was.name || now.line !== was.line ||
    now.recorded !== was.recorded || now.participant !== was.participant || now.main !== was.main || isDead(now) !== isDead(was) ||
    (now.status === "closed") !== (was.status === "closed") || now.selections.length !== was.selections.length ||
    a.id !== b.id || a.name !== b.name || a.start !== b.start || a.sport !== b.sport || a.league !== b.league
  );
}

function groupOf(key: string, quotes: Quote[]): Group | undefined {
  const rank = (quote: Quote) => (isCanonical(quote) ? 0 : 4) - FIRST_TYPES.indexOf(quote.market_type);
  quotes.sort((a, b) => rank(a) - rank(b) || collator.compare(marketName(a), marketName(b)) || byText(a.market, b.market));
  const [lead] = quotes;
  return lead && { key, quotes, name: eventName(lead), start: lead.event.start ?? NO_START, finished: quotes.every((q) => q.status === "closed") };
}

function byText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
