import type { Query } from "./filter.js";
import { type History, historyQuery, type HistoryQuery } from "./history.js";
import { isList, isRecord } from "./json.js";

/** The bounds of a history apply to each line's points. */
export interface LinesQuery extends Omit<HistoryQuery, "selections"> {
  /** Each is `FEED` or `FEED/BOOKMAKER`. By default all. */
  readonly bookmakers?: readonly string[];
  readonly marketTypes?: readonly MainLine["market_type"][];
}

/** How each bookmaker's main moneyline, spread and total of an event moved. */
export interface Lines {
  readonly event: string;
  readonly lines: readonly MainLine[];
}

/** One bookmaker's main line. Each point's `source` is the market that was the main one, and `market` is the last of those. */
export interface MainLine extends History {
  readonly feed: string;
  readonly bookmaker?: string;
  readonly bookmaker_name?: string;
  readonly market_type: "moneyline" | "spread" | "total";
  readonly period?: string;
  readonly stat?: string;
}

export function linesQuery({ bookmakers, marketTypes, ...points }: LinesQuery): Query {
  return { bookmaker: bookmakers, market_type: marketTypes, ...historyQuery(points) };
}

export function readLines(reply: unknown): Lines {
  if (!isRecord(reply) || !isList(reply.lines)) throw new Error("the reply has no lines");
  return reply as unknown as Lines;
}
