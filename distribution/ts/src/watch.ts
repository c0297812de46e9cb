import { Findings } from "./findings.js";
import { Follower, type LinkUpdate } from "./follower.js";
import type { Settings } from "./options.js";
import type { StreamRequest } from "./transport.js";

/** What one frame, or the passing of time, did to a watch. */
export interface WatchUpdate<T> extends LinkUpdate {
  /** Each that is new, has changed or is in date again. The value is undefined once it has been withdrawn or has expired. */
  readonly changes: readonly { readonly id: string; readonly value: T | undefined }[];
}

/** A live view of opportunities, or of compared markets. It hands out only what may be used now. */
export class Watch<T> extends Follower<WatchUpdate<T>> {
  readonly #findings: Findings<T>;
  readonly #rank: (value: T) => number;
  /** What the listeners take to be usable. */
  readonly #told = new Map<string, T>();
  /** None of those becomes too old before this time on the gateway's clock. */
  #firstStale = Infinity;

  /** @internal */
  constructor(settings: Settings, request: StreamRequest, rank: (value: T) => number) {
    const findings = new Findings<T>();
    super(settings, request, findings);
    this.#findings = findings;
    this.#rank = rank;
  }

  /** Returns one by its ID, if it may be used now. */
  get(id: string): T | undefined {
    return this.#findings.usable(id, this.now());
  }

  /** Returns all that may be used now: opportunities with the best first, and markets in order of ID. */
  usable(): T[] {
    const now = this.now();
    const all = [...this.#findings.held.keys()].sort().flatMap((id) => this.#findings.usable(id, now) ?? []);
    return all.sort((a, b) => this.#rank(b) - this.#rank(a));
  }

  protected review(link: LinkUpdate, stateChanged: boolean): WatchUpdate<T> | undefined {
    const { held, changed } = this.#findings;
    const now = this.now();
    const linkChanged = stateChanged || link.expired.length + link.renewed.length > 0;
    if (linkChanged || (now ?? Infinity) >= this.#firstStale) {
      this.#firstStale = Infinity;
      for (const id of held.keys()) changed.add(id);
    }
    const changes = [];
    for (const id of changed) {
      const value = this.#findings.usable(id, now);
      if (value !== this.#told.get(id)) changes.push({ id, value });
      if (value === undefined) {
        this.#told.delete(id);
      } else {
        this.#told.set(id, value);
        this.#firstStale = Math.min(this.#firstStale, held.get(id)?.staleAt ?? Infinity);
      }
    }
    changed.clear();
    if (now !== undefined) this.reviewIn(this.#firstStale - now);
    return linkChanged || link.error || changes.length > 0 ? { changes, ...link } : undefined;
  }
}
