import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { test, type TestContext } from "node:test";
import { Client, Refusal } from "../src/index.js";

type Reply = readonly [status: number, body: unknown];

/** A gateway on loopback. One that gives no reply hangs. */
async function serve(t: TestContext, answer: (request: IncomingMessage, body: string) => Reply | undefined): Promise<string> {
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const reply = answer(request, body);
      if (reply) response.writeHead(reply[0], { "Retry-After": "7", Location: "/moved" }).end(JSON.stringify(reply[1]));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function all<T>(items: AsyncIterable<T>): Promise<T[]> {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

const BET = { market: "a", selection: "h", revision: 1, price: "-110" };
const OK = { accepted: true, reason: "ok" };
const quote = (market: string, sport = "") => ({ market, feed: "f", revision: 1, event: { sport }, selections: [] });

test("a check is sent in the client's format, to the gateway that answers", async (t) => {
  let tries = 0;
  const down = await serve(t, () => [503, { detail: `no writer ${++tries}` }]);
  const up = await serve(t, (_, body) => {
    assert.deepEqual(JSON.parse(body), { legs: [BET, BET], ref: "r", format: "american" });
    return [200, { ...OK, legs: [OK, OK] }];
  });
  const client = new Client({ urls: [down, up], format: "american" });
  for (let i = 0; i < 2; i++) assert.ok((await client.check({ legs: [BET, BET], ref: "r" })).accepted);
  assert.equal(tries, 1);
});

test("a failure is never an accept", async (t) => {
  const replies: Reply[] = [
    [503, OK], [202, OK], [307, OK], [200, "ok"], [200, { ...OK, accepted: "false" }], [200, OK],
    [200, { ...OK, legs: [OK] }], [200, { ...OK, legs: [OK, { accepted: false, reason: "closed" }] }],
    [200, { accepted: true, reason: "closed", legs: [OK, OK] }],
  ];
  for (const reply of replies) {
    const url = await serve(t, (request) => (request.url === "/moved" ? [200, { ...OK, legs: [OK, OK] }] : reply));
    await assert.rejects(new Client({ urls: [url] }).check({ legs: [BET, BET] }), Error, JSON.stringify(reply));
  }
});

test("a call can be aborted, and a refusal says how long to wait", async (t) => {
  const stop = new AbortController();
  const hung = await serve(t, () => {
    stop.abort(new Error("enough"));
    return undefined;
  });
  const busy = await serve(t, () => [429, { detail: "slow down" }]);
  await assert.rejects(new Client({ urls: [hung, busy] }).check(BET, { signal: stop.signal }), /enough/);
  await assert.rejects(new Client({ urls: [busy] }).check(BET), new Refusal("slow down", 429, "", 7000));
});

test("calls share one fresh token, and stop if that is refused too", async (t) => {
  let issued = 0;
  let good = "t2";
  const url = await serve(t, (request) => (request.headers.authorization === `Bearer ${good}` ? [200, OK] : [401, { detail: "expired" }]));
  const client = new Client({ urls: [url], token: () => Promise.resolve(`t${++issued}`) });
  await Promise.all(Array.from({ length: 10 }, () => client.check(BET)));
  assert.equal(issued, 2);
  good = "t4";
  await assert.rejects(client.check(BET), /expired \(HTTP 401\)/);
});

test("lists follow their pages, and what is missing is undefined", async (t) => {
  const pages: Record<string, object> = {
    "/v1/markets?format=decimal&limit=500": { markets: [quote("a"), quote("b")], next: "b" },
    "/v1/markets?format=decimal&limit=500&after=b": { markets: [quote("c", "golf")], next: null },
    "/v1/markets/a%2Fb?format=decimal": quote("a/b"),
    "/v1/markets/a/history?format=decimal&selection=h&last=5": { market: "a", points: [] },
    "/v1/events/e/lines?format=decimal&bookmaker=f%2Fb&market_type=total&last=5": { event: "e", lines: [] },
    "/v1/events?q=leeds&limit=500": { events: [{ id: "e" }], next: "e" },
    "/v1/events?q=leeds&limit=500&after=e": { events: [], next: "e" },
    "/v1/events/e?format=decimal&limit=500": { markets: [{ market: "c:1" }], other_markets: [], next: "c" },
    "/v1/events/e?format=decimal&limit=500&after=c": { event: { id: "e" }, markets: [], other_markets: ["x"], next: null },
  };
  const url = await serve(t, ({ url = "" }) => {
    if (pages[url]) return [200, pages[url]];
    return [404, { detail: url.startsWith("/v1") ? "there is no market" : "no such route" }];
  });
  const client = new Client({ urls: [url] });
  const ids = async (filter = {}) => (await all(client.markets(filter))).map((q) => q.market).join();
  assert.deepEqual([await ids(), await ids({ markets: ["a"], sports: ["golf"] }), await ids({ markets: ["x", "a/b"] })], ["a,b,c", "a,c", "a/b"]);
  assert.deepEqual(await client.event("e"), { event: { id: "e" }, markets: [{ market: "c:1" }], other_markets: ["x"] });
  assert.equal((await client.history("a", { selections: ["h"], limit: 5, newest: true }))?.market, "a");
  assert.equal((await client.lines("e", { bookmakers: ["f/b"], marketTypes: ["total"], limit: 5, newest: true }))?.event, "e");
  assert.equal(await client.lines("x"), undefined);
  assert.deepEqual([await client.market("x"), await client.event("x"), await client.history("x")], [undefined, undefined, undefined]);
  await assert.rejects(all(client.events({ search: "leeds" })), /not the next page/);
  await assert.rejects(new Client({ urls: [`${url}/wrong`] }).market("a"), /no such route/);
});

test("results are followed from the cursor through a failure, until it has expired", async (t) => {
  const replies: Record<string, Reply[]> = {
    "": [[200, { results: [{ id: "1" }], next: "a" }]],
    a: [[200, { results: "damaged" }], [200, { results: [{ id: "2" }], next: "b" }]],
    b: [[410, { detail: "too old" }]],
  };
  const url = await serve(t, (request) => replies[new URL(request.url ?? "", "http://gateway").searchParams.get("after") ?? ""]?.shift());
  const seen: unknown[] = [];
  const follow = async () => {
    for await (const page of new Client({ urls: [url] }).followResults("", { onRetry: () => seen.push("retry") })) {
      seen.push(page.results[0]?.id, page.next);
    }
  };
  await assert.rejects(follow, { status: 410 });
  assert.deepEqual(seen, ["1", "a", "retry", "2", "b"]);
});
