import { type Check, readVerdict, type Verdict } from "./check.js";
import { checkQuote } from "./decode.js";
import type { ComparedMarket, Comparison, EventFilter, EventSummary } from "./events.js";
import { copyFilter, countNamed, type Filter, listQuery, matches, type Query, withQuery } from "./filter.js";
import { type History, historyQuery, type HistoryQuery, readHistory } from "./history.js";
import { call, type CallOptions, isMissing } from "./http.js";
import { type Fields, isList, isRecord } from "./json.js";
import { type Lines, linesQuery, type LinesQuery, readLines } from "./lines.js";
import { type CompareSettings, comparisonQuery, type Opportunity, type OpportunitySettings, settingsQuery } from "./opportunity.js";
import { type Options, Settings } from "./options.js";
import type { FetchedQuote } from "./quote.js";
import { fetchResults, type FollowOptions, followResults, type ResultsPage } from "./results.js";
import { Subscription } from "./subscription.js";
import { Watch } from "./watch.js";

/** What the client's token may do. Empty lists mean all. */
export interface Access {
  /** False if the gateway asks for no token. */
  readonly required: boolean;
  readonly subject?: string;
  readonly feeds: readonly string[];
  readonly sports: readonly string[];
  readonly check: boolean;
  readonly expires_at?: number;
}

const CHECK_TIMEOUT_MS = 3000;
const LONGEST_WAIT_MS = 60_000;
const PAGE_LIMIT = 500;

/** Calls the gateways of one service. It holds nothing open itself; its subscriptions do. */
export class Client {
  readonly #settings: Settings;

  /** Throws if the options are wrong. It does no I/O. */
  constructor(options: Options) {
    this.#settings = new Settings(options);
  }

  /** Starts a live view. It returns at once, and no update comes before the caller can add a listener. */
  subscribe(filter: Filter = {}): Subscription {
    return new Subscription(this.#settings, copyFilter(filter));
  }

  /** Starts a live view of the opportunities in the canonical markets that a filter picks. It returns at once. */
  watchOpportunities(filter: Filter = {}, settings: OpportunitySettings = {}): Watch<Opportunity> {
    return this.#watch<Opportunity>("opportunities", copyFilter(filter), settings, (opportunity) => Number(opportunity.edge));
  }

  /** Starts a live view of the canonical markets that a filter picks, with their sources compared. It returns at once. */
  watchComparisons(filter: Filter = {}, settings: CompareSettings = {}): Watch<ComparedMarket> {
    return this.#watch("compare", copyFilter(filter), settings, () => 0);
  }

  /** Asks the writer whether a bet can be struck now. A rejected promise means no bet. */
  async check(check: Check, { signal }: CallOptions = {}): Promise<Verdict> {
    const body = JSON.stringify({ ...check, format: check.format ?? this.#settings.format });
    const read = (reply: unknown) => readVerdict(reply, "legs" in check ? check.legs.length : 0);
    // A check strikes no bet, so it is safe to put to one gateway after another.
    return call(this.#settings, { path: "/v1/check", body, timeoutMs: CHECK_TIMEOUT_MS + (check.wait ? LONGEST_WAIT_MS : 0), read, signal });
  }

  /** Fetches one quote, or undefined if there is no such market. */
  async market(id: string, { signal }: CallOptions = {}): Promise<FetchedQuote | undefined> {
    const path = withQuery(`/v1/markets/${encodeURIComponent(id)}`, this.#settings.quoteQuery);
    return id ? unlessMissing(call(this.#settings, { path, read: readFetched, signal })) : undefined;
  }

  /** Yields the quotes that a filter picks, in order of ID, and fetches pages as it goes. */
  async *markets(filter: Filter = {}, options: CallOptions = {}): AsyncGenerator<FetchedQuote, void, undefined> {
    filter = copyFilter(filter);
    if (filter.markets?.length && filter.markets.length === countNamed(filter)) {
      for (const id of [...new Set(filter.markets)].sort()) {
        const quote = await this.market(id, options);
        if (quote && matches(filter, quote)) yield quote;
      }
      return;
    }
    for await (const page of this.#pages("/v1/markets", "markets", { ...this.#settings.quoteQuery, ...listQuery(filter) }, options)) {
      yield* page.entries.map(readFetched).filter((quote) => matches(filter, quote));
    }
  }

  /** Yields the events that a filter picks, in order of ID. */
  async *events(filter: EventFilter = {}, options: CallOptions = {}): AsyncGenerator<EventSummary, void, undefined> {
    const query = { q: filter.search, feed: filter.feeds, sport: filter.sports, league: filter.leagues, in_play: filter.inPlay };
    for await (const page of this.#pages("/v1/events", "events", query, options)) yield* page.entries as EventSummary[];
  }

  /** Fetches an event with its providers compared, or undefined if there is no such event. */
  async event(id: string, options: CallOptions = {}): Promise<Comparison | undefined> {
    const gather = async () => {
      let all: Comparison | undefined;
      for await (const { fields } of this.#pages(`/v1/events/${encodeURIComponent(id)}`, "markets", this.#settings.quoteQuery, options)) {
        const page = fields as unknown as Comparison;
        all = {
          event: page.event,
          markets: [...(all?.markets ?? []), ...page.markets],
          other_markets: [...(all?.other_markets ?? []), ...page.other_markets],
        };
      }
      return all;
    };
    return id ? unlessMissing(gather()) : undefined;
  }

  /** Yields the canonical markets that a filter picks with their sources compared, in order of ID. */
  async *compare(filter: Filter = {}, settings: CompareSettings = {}, options: CallOptions = {}): AsyncGenerator<ComparedMarket, void, undefined> {
    const query = { ...this.#settings.quoteQuery, ...comparisonQuery(copyFilter(filter), settings) };
    for await (const page of this.#pages("/v1/compare", "markets", query, options)) yield* page.entries as ComparedMarket[];
  }

  /** Yields the opportunities in the canonical markets that a filter picks, the best first. */
  async *opportunities(filter: Filter = {}, settings: OpportunitySettings = {}, options: CallOptions = {}): AsyncGenerator<Opportunity, void, undefined> {
    const query = { ...this.#settings.quoteQuery, ...comparisonQuery(copyFilter(filter), settings) };
    for await (const page of this.#pages("/v1/opportunities", "opportunities", query, options)) yield* page.entries as Opportunity[];
  }

  /** Fetches a page of a market's line movement, or undefined if none is kept. */
  async history(id: string, query: HistoryQuery = {}, { signal }: CallOptions = {}): Promise<History | undefined> {
    const path = withQuery(`/v1/markets/${encodeURIComponent(id)}/history`, { format: this.#settings.format, ...historyQuery(query) });
    return id ? unlessMissing(call(this.#settings, { path, read: readHistory, signal })) : undefined;
  }

  /** Fetches how each bookmaker's main lines of an event moved, or undefined if nothing of the event is kept. */
  async lines(id: string, query: LinesQuery = {}, { signal }: CallOptions = {}): Promise<Lines | undefined> {
    const path = withQuery(`/v1/events/${encodeURIComponent(id)}/lines`, { format: this.#settings.format, ...linesQuery(query) });
    return id ? unlessMissing(call(this.#settings, { path, read: readLines, signal })) : undefined;
  }

  /** Fetches the page of the results log that follows a cursor, or else the oldest kept. */
  results(after = "", options: CallOptions = {}): Promise<ResultsPage> {
    return fetchResults(this.#settings, after, options);
  }

  /**
   * Yields each page of results that moves the cursor on, and waits for more. It rides out failures, and throws only
   * what trying again cannot mend, such as the Refusal with status 410 of a cursor that is past the retention.
   */
  followResults(after = "", options: FollowOptions = {}): AsyncGenerator<ResultsPage, never, undefined> {
    return followResults(this.#settings, after, options);
  }

  /** Says what the token may do. A missing or bad one gives a Refusal with status 401. */
  access({ signal }: CallOptions = {}): Promise<Access> {
    const read = (reply: unknown) => {
      if (!isRecord(reply) || typeof reply.required !== "boolean") throw new Error("the reply says nothing of access");
      return reply as unknown as Access;
    };
    return call(this.#settings, { path: "/v1/access", read, signal });
  }

  #watch<T>(view: string, filter: Filter, settings: OpportunitySettings, rank: (value: T) => number): Watch<T> {
    return new Watch(this.#settings, { filter, comparison: { view, ...settingsQuery(filter, settings) } }, rank);
  }

  async *#pages(path: string, key: string, query: Query, { signal }: CallOptions): AsyncGenerator<Page> {
    let after = "";
    const read = (fields: unknown): Page => {
      if (!isRecord(fields) || !isList(fields[key]) || (after && fields.next === after)) {
        throw new Error(`the reply is not the next page of ${key}`);
      }
      return { fields, entries: fields[key] };
    };
    do {
      const page = await call(this.#settings, { path: withQuery(path, { ...query, limit: PAGE_LIMIT, after }), read, signal });
      yield page;
      after = typeof page.fields.next === "string" ? page.fields.next : "";
    } while (after);
  }
}

interface Page {
  readonly fields: Fields;
  readonly entries: readonly unknown[];
}

function readFetched(reply: unknown): FetchedQuote {
  if (!isRecord(reply)) throw new Error("the reply is no quote");
  checkQuote(reply);
  return reply as unknown as FetchedQuote;
}

async function unlessMissing<T>(reply: Promise<T>): Promise<T | undefined> {
  try {
    return await reply;
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}
