import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { get } from "./api.js";
import { Poll, sparingly } from "./poll.js";
import type { Coverage, Scope } from "./replies.js";
import { count, scopeName } from "./words.js";

/** A feed, and everything, need no look-up, and give "". */
export function scopeQuery({ market, selection, event }: Scope): string {
  return new URLSearchParams(Object.entries({ market, selection, event }).flatMap(([key, value]) => (value ? [[key, value]] : []))).toString();
}

export function fetchCoverage(scope: Scope): Promise<Coverage> {
  return get<Coverage>(`coverage?${scopeQuery(scope)}`);
}

/** How many components show each scope, by its query. */
const watchers = new Map<string, number>();
const known = signal<ReadonlyMap<string, Coverage>>(new Map());

/** One question at a time, so that a long list does not crowd the writer. */
async function askAll(): Promise<void> {
  for (const query of [...watchers.keys()]) {
    const coverage = await get<Coverage>(`coverage?${query}`);
    known.value = new Map([...known.value].filter(([other]) => watchers.has(other))).set(query, coverage);
  }
}

export const coverages = new Poll(askAll, sparingly);
let askSoon: number | undefined;

/** What is known of a scope that some component watches. */
export function coverageOf(scope: Scope): Coverage | undefined {
  return known.value.get(scopeQuery(scope));
}

export function useCoverage(scope: Scope): Coverage | undefined {
  const query = scopeQuery(scope);
  useEffect(() => {
    if (!query) return undefined;
    watchers.set(query, (watchers.get(query) ?? 0) + 1);
    clearTimeout(askSoon);
    askSoon = setTimeout(() => void coverages.refresh());
    return () => {
      const left = (watchers.get(query) ?? 0) - 1;
      if (left > 0) watchers.set(query, left);
      else watchers.delete(query);
    };
  }, [query]);
  return coverageOf(scope);
}

/** A scope's name where one is known, or else its ID. */
export function nameOf(scope: Scope, coverage = coverageOf(scope)): string {
  return coverage?.name ?? scopeName(scope);
}

export function describeCoverage({ markets, sellers = [] }: Coverage): string {
  return `${count(markets, "market")} of ${sellers.join(", ")}`;
}
