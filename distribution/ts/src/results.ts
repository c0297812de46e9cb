import { hasStatus, isPermanent, Refusal } from "./errors.js";
import { withQuery } from "./filter.js";
import { call, type CallOptions } from "./http.js";
import { isList, isRecord } from "./json.js";
import type { Settings } from "./options.js";
import type { Quote, Selection } from "./quote.js";

const PAGE_LIMIT = 500;
const PAUSE_MS = 500;

type Trading =
  | "generation" | "reasons" | "in_play" | "epoch" | "seq" | "event_time" | "ingest_time"
  | "bet_delay_ms" | "updated_at" | "total_matched" | "selections";

/** How a market stood when it was settled, or when that was corrected or rolled back. */
export interface Result extends Omit<Quote, Trading> {
  readonly id: string;
  /** The `id` of the market's entry before this one. */
  readonly supersedes: string | null;
  /** When the writer learnt of it, in Unix milliseconds. */
  readonly time: number;
  readonly selections: readonly Omit<Selection, "back" | "lay">[];
}

export interface ResultsPage {
  /** Oldest first. */
  readonly results: readonly Result[];
  /** The cursor from which to go on. It is set even if there are no results. */
  readonly next: string;
}

export interface FollowOptions extends CallOptions {
  /** Is told of each failure that is tried again. */
  readonly onRetry?: (error: unknown) => void;
}

export function fetchResults(settings: Settings, after: string, { signal }: CallOptions): Promise<ResultsPage> {
  const read = (reply: unknown) => {
    if (!isRecord(reply) || !isList(reply.results) || typeof reply.next !== "string" || !reply.next) {
      throw new Error("the reply is no page of results");
    }
    return reply as unknown as ResultsPage;
  };
  return call(settings, { path: withQuery("/v1/results", { limit: PAGE_LIMIT, after }), read, signal });
}

export async function* followResults(settings: Settings, after: string, options: FollowOptions): AsyncGenerator<ResultsPage, never, undefined> {
  const { signal, onRetry } = options;
  for (;;) {
    let page: ResultsPage | undefined;
    let pauseMs = PAUSE_MS;
    try {
      page = await fetchResults(settings, after, options);
    } catch (error) {
      signal?.throwIfAborted();
      if (isPermanent(error) || hasStatus(error, 410)) throw error;
      if (error instanceof Refusal) pauseMs = Math.max(pauseMs, error.retryAfterMs);
      onRetry?.(error);
    }
    if (page && page.next !== after) {
      after = page.next;
      yield page;
    } else {
      await pause(pauseMs, signal);
    }
  }
}

/** Ends early if the signal aborts. */
function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, ms);
    signal?.addEventListener("abort", end);
  });
}
