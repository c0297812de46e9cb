import assert from "node:assert/strict";
import { test } from "node:test";
import { copyFilter, type Filter, listQuery, matches, withQuery } from "../src/filter.js";
import type { Quote } from "../src/quote.js";

test("a filter narrows by bookmaker, statistic, period and main line", () => {
  const quote = { market: "f:1", feed: "f", bookmaker: "acme", stat: "hits", in_play: false, event: {} } as Quote;
  const passing: Filter[] = [{ bookmakers: ["f"] }, { bookmakers: ["f/acme"] }, { stats: ["hits"] }, { periods: ["full_time"] }, { main: false }];
  const failing: Filter[] = [{ bookmakers: ["acme"] }, { bookmakers: ["f/zen"] }, { stats: ["runs"] }, { periods: ["first_half"] }, { main: true }];
  for (const filter of passing) assert.ok(matches(copyFilter(filter), quote), JSON.stringify(filter));
  for (const filter of failing) assert.ok(!matches(copyFilter(filter), quote), JSON.stringify(filter));
  const query = listQuery({ bookmakers: ["f/acme"], stats: ["hits"], periods: ["first_half"], main: true });
  assert.equal(withQuery("", query), "?bookmakers=f%2Facme&stats=hits&periods=first_half&main=true");
});
