import type { Filter } from "./filter.js";
import { Follower, type LinkUpdate } from "./follower.js";
import type { Settings } from "./options.js";
import type { Quote } from "./quote.js";
import { type Change, conflate, View } from "./view.js";

/** Why a price cannot be used, in the order of testing. For `suspended`, the quote has the reasons. */
export type Unusable =
  | "disconnected" | "unknown_market" | "closed" | "suspended" | "expired" | "unknown_selection" | "inactive_selection";

/** What one frame, or the passing of time, did to a subscription. */
export interface Update extends LinkUpdate {
  /** The IDs of all markets to draw again: those that changed, went, expired or were renewed. */
  readonly markets: readonly string[];
  /** One for each market that changed or went; with `everyRevision`, one for each revision. */
  readonly changes: readonly Change[];
}

/** A live view of the markets that a filter picks. It reconnects until it is closed or refused for good. */
export class Subscription extends Follower<Update> {
  readonly #view: View;
  readonly #everyRevision: boolean;

  /** @internal */
  constructor(settings: Settings, filter: Filter) {
    const view = new View();
    super(settings, { filter }, view);
    this.#view = view;
    this.#everyRevision = settings.everyRevision;
  }

  /** The current quotes by ID, usable or not. The map changes in place; its quotes never do. */
  get quotes(): ReadonlyMap<string, Quote> {
    return this.#view.quotes;
  }

  /** When a market's prices run out, on the gateway's clock, or 0 if this connection has not said. */
  expiresAt(market: string): number {
    return this.#view.expiresAt(market);
  }

  /** Whether the prices in `quotes` of a market, or of one of its selections, may be used now. */
  usable(market: string, selection?: string): boolean {
    return this.whyNot(market, selection) === undefined;
  }

  /** Why they may not, or undefined if they may. */
  whyNot(market: string, selection?: string): Unusable | undefined {
    const now = this.now();
    if (now === undefined) return "disconnected";
    const quote = this.#view.quotes.get(market);
    if (!quote) return "unknown_market";
    if (quote.status !== "open") return quote.status === "closed" ? "closed" : "suspended";
    if (now >= this.#view.expiresAt(market)) return "expired";
    if (selection === undefined) return undefined;
    const found = quote.selections.find((s) => s.id === selection);
    if (!found) return "unknown_selection";
    return found.status === "active" ? undefined : "inactive_selection";
  }

  protected review(link: LinkUpdate, stateChanged: boolean, everyMarket: boolean): Update | undefined {
    const all = this.#view.takeChanges();
    const changes = this.#everyRevision ? all : conflate(all);
    const feeds = new Set([...link.expired, ...link.renewed]);
    if (!stateChanged && !link.error && changes.length + feeds.size === 0) return undefined;

    const markets = new Set(changes.map((change) => change.market));
    if (everyMarket || feeds.size > 0) {
      for (const quote of this.#view.quotes.values()) if (everyMarket || feeds.has(quote.feed)) markets.add(quote.market);
    }
    return { markets: [...markets], changes, ...link };
  }
}
