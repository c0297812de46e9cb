import type { Query } from "./filter.js";
import { isList, isRecord } from "./json.js";
import type { Reason, SelectionStatus, Status } from "./quote.js";

export interface HistoryQuery {
  /** Bounds on the points' times, in Unix milliseconds. Both are included. */
  readonly from?: number;
  readonly to?: number;
  /** By default all. */
  readonly selections?: readonly string[];
  /** Keeps only the last point of each such interval, and those that change more than prices. */
  readonly everyMs?: number;
  /** The most points wanted, by default 1,000. */
  readonly limit?: number;
  /** The `next` of the page before. */
  readonly after?: number;
  /** Asks for the last points that match, instead of the first. */
  readonly newest?: boolean;
}

/** How a market's prices moved. */
export interface History {
  readonly market: string;
  readonly selections: readonly { readonly id: string; readonly name: string }[];
  /** The first point with an open price, whatever the range. */
  readonly opening?: Point;
  /** Set in place of `opening` if the market may have opened before a takeover. */
  readonly opening_unknown?: boolean;
  /** The last one before play, once the market has gone in play or closed. */
  readonly closing?: Point;
  /** The point before the first of `points`. */
  readonly previous?: Point;
  /** Oldest first. Each holds until the next. */
  readonly points: readonly Point[];
  readonly next: number | null;
}

/** A market as it was served from some time on. */
export interface Point {
  readonly time: number;
  readonly revision: number;
  readonly status: Status;
  readonly reasons: readonly Reason[];
  readonly in_play: boolean;
  readonly line?: string;
  readonly source?: string;
  readonly sport?: string;
  readonly selections: readonly {
    readonly id: string;
    readonly status: SelectionStatus;
    readonly back: string | null;
    readonly lay: string | null;
    readonly last?: string;
  }[];
}

export function historyQuery({ from, to, selections, everyMs, limit, after, newest }: HistoryQuery): Query {
  return { from, to, selection: selections, every: everyMs, after, ...(newest ? { last: limit ?? 1000 } : { limit }) };
}

export function readHistory(reply: unknown): History {
  if (!isRecord(reply) || !isList(reply.points)) throw new Error("the reply is no history");
  return reply as unknown as History;
}
