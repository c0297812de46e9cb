import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, type OpportunitySettings } from "../src/index.js";
import { World } from "./world.js";

const opportunity = (id: string, edge: string, feeds = ["f"], more = {}) => ({ type: "opportunity", subscription: "view", id, edge, feeds, ...more });
const beat = (time: number, expires: object) => ({ type: "heartbeat", time, cursor: "c", expires });
const SYNCED = { type: "synced", resumed: false };

async function follow(world: World, websocket: boolean) {
  const watch = new Client(world.options(websocket)).watchOpportunities();
  const told = new Map<string, string>();
  watch.onUpdate(({ changes }) => {
    for (const { id, value } of changes) {
      if (value) told.set(id, value.edge);
      else assert.ok(told.delete(id), `${id} was withdrawn twice`);
    }
  });
  await world.admit({ gateway: 0, after: [0, 0] });
  const send = async (...messages: object[]) => {
    world.peer?.send(JSON.stringify(messages));
    await world.settle();
  };
  /** Wants these to be usable, and the listener to have heard just that. */
  const expect = (...ids: string[]) => {
    assert.deepEqual(watch.usable().map((o) => o.id), ids);
    assert.deepEqual(told, new Map(ids.map((id) => [id, watch.get(id)?.edge])));
  };
  return { watch, send, expect };
}

for (const [name, websocket] of [["a WebSocket", true], ["server-sent events", false]] as const) {
  test(`over ${name}, an opportunity lasts while all that it rests on does`, async (t) => {
    const world = new World(t);
    const { watch, send, expect } = await follow(world, websocket);
    await send(opportunity("a", "0.01"), opportunity("b", "10.0", ["f", "g"]), opportunity("c", "2.0", ["f"], { stale_at: 1100 }), SYNCED);
    expect();
    await send(opportunity("never renewed", "0.5", ["h"]), beat(1000, { f: 9000, g: 1400 }));
    expect("b", "c", "a");
    await world.wait(99);
    expect("b", "c", "a");
    await world.wait(3);
    expect("b", "a");
    await world.wait(300);
    expect("a");
    await send(beat(1402, { g: 9000 }), opportunity("a", "11.0"));
    expect("a", "b");
    await send({ type: "withdrawn", id: "a" }, { type: "withdrawn", id: "c" });
    expect("b");
    watch.close();
    expect();
    assert.equal(world.open, 0);
  });

  test(`over ${name}, each connection of a watch starts with nothing`, async (t) => {
    const world = new World(t);
    const { watch, send, expect } = await follow(world, websocket);
    await send(opportunity("a", "0.01"), SYNCED, beat(1000, { f: 9000 }));
    expect("a");
    await send({ ...opportunity("unreadable", "0.01"), feeds: undefined });
    expect();
    assert.match(watch.error?.message ?? "", /feeds/);
    await world.admit({ gateway: 0, after: [0, 100] });
    await send(opportunity("b", "0.01"), SYNCED, beat(1100, { f: 9000 }));
    expect("b");
    assert.deepEqual(world.sent, ["subscribe", "subscribe"]);
    world.steady += 3000; // No timer has fired.
    assert.deepEqual([watch.get("b"), watch.usable()], [undefined, []]);
    watch.close();
  });
}

test("lists send the filter and the settings, and refuse what they cannot send", async () => {
  const asked: string[] = [];
  const fetch = (url: string) => {
    asked.push(decodeURIComponent(url.slice(url.indexOf("/v1"))));
    return Promise.resolve(Response.json({ markets: [{ market: "m" }], opportunities: [{ id: "o" }], next: null }));
  };
  const client = new Client({ urls: ["127.0.0.1:1"], fetch });
  const opportunities = client.opportunities({ sports: ["golf"], bookmakers: ["a"] }, { bookmakers: ["b"], reference: ["f/p"], minEdge: 0.02 });
  assert.deepEqual((await opportunities.next()).value, { id: "o" });
  assert.deepEqual((await client.compare({ markets: ["m"] }, { method: "shin", maxAgeMs: 5, stake: 10 }).next()).value, { market: "m" });
  assert.deepEqual(asked, [
    "/v1/opportunities?format=decimal&sport=golf&bookmakers=a&bookmakers=b&reference=f/p&min_edge=0.02&limit=500",
    "/v1/compare?format=decimal&market=m&method=shin&max_age_ms=5&stake=10&limit=500",
  ]);
  await assert.rejects(client.compare({ sports: ["golf"], feeds: ["f"] }).next(), /only one of/);
  assert.throws(() => client.watchOpportunities({}, { min_edge: 1 } as OpportunitySettings), /no setting min_edge/);
});
