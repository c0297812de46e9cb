import type { Quote, Selection, State, Subscription, Update } from "@oddspine/client";
import { batch, type Signal, signal } from "@preact/signals";
import { type Standing, standingOf } from "./standing.js";

/** A market as it may be shown now. */
export interface Seen {
  readonly quote: Quote;
  readonly standing: Standing;
}

/** A selection in its market. */
export interface Offer {
  readonly seen: Seen;
  readonly selection: Selection;
}

/** Finds a canonical market's selection among one seller's markets. An open one comes first. */
export function offerOf(markets: readonly Seen[], key: string): Offer | undefined {
  const offers = markets.flatMap((seen) => seen.quote.selections.filter((selection) => selection.key === key).map((selection) => ({ seen, selection })));
  return offers.find(({ seen }) => seen.standing.state === "open") ?? offers[0];
}

/** A hidden tab gets no animation frames, and what waits for one must not pile up. */
const HIDDEN_FLUSH_MS = 500;

/** Lets components read a subscription. Each is drawn again at most once a frame, and only for the markets that it read. */
export class Live {
  readonly state = signal<State>("connecting");
  readonly error = signal<Error | undefined>(undefined);
  /** One for each market that was read since it last changed, so a market that is off screen costs nothing. */
  readonly #alarms = new Map<string, Signal<boolean>>();
  readonly #changed = new Set<string>();
  #cancelFlush: (() => void) | undefined;

  constructor(readonly subscription: Subscription) {
    subscription.onUpdate((update) => this.#note(update));
  }

  read(market: string): Seen | undefined {
    const alarm = this.#alarms.get(market) ?? signal(false);
    this.#alarms.set(market, alarm);
    const quote = this.subscription.quotes.get(market);
    if (alarm.value || !quote) return undefined;
    return { quote, standing: standingOf(quote, this.subscription.whyNot(market)) };
  }

  /** Is `read` for one selection. */
  readOffer(market: string, id: string): Offer | undefined {
    const seen = this.read(market);
    const selection = seen?.quote.selections.find((candidate) => candidate.id === id);
    return seen && selection && { seen, selection };
  }

  #note(update: Update): void {
    for (const market of update.markets) if (this.#alarms.has(market)) this.#changed.add(market);
    if (this.#cancelFlush) return;
    const frame = requestAnimationFrame(() => this.#flush());
    const timer = setTimeout(() => this.#flush(), HIDDEN_FLUSH_MS);
    this.#cancelFlush = () => {
      cancelAnimationFrame(frame);
      clearTimeout(timer);
    };
  }

  #flush(): void {
    this.#cancelFlush?.();
    this.#cancelFlush = undefined;
    batch(() => {
      this.state.value = this.subscription.state;
      this.error.value = this.subscription.error;
      for (const market of this.#changed) {
        const alarm = this.#alarms.get(market);
        this.#alarms.delete(market);
        if (alarm) alarm.value = true;
      }
      this.#changed.clear();
    });
  }
}
