import "./overview.css";
import { Events } from "./events.js";
import { FeedCard } from "./feed.js";
import { total } from "./health.js";
import { usePoll } from "./poll.js";
import type { Overview } from "./replies.js";
import { lastOverview, overview } from "./service.js";
import { extend } from "./trends.js";
import { bytes, count, duration, figure, moment } from "./words.js";

/** Counts that are older than this say so. */
const AGED_MS = 3000;
const OUTCOMES = { agreed: "Agreed", differed: "Differed", failed: "Failed" };

type Reading = readonly [value: string, note: string];

function markets({ feeds, counted_ms: age }: Overview, status: "open" | "suspended", note: string): Reading {
  if (age < 0) return ["–", "Being counted"];
  return [figure(total(feeds, status)), age > AGED_MS ? `Counted ${duration(age)} ago` : note];
}

const TILES: readonly (readonly [name: string, read: (seen: Overview) => Reading])[] = [
  ["Open markets", (seen) => markets(seen, "open", `Of ${count(seen.feeds.length, "feed")}, not counting canonical markets`)],
  ["Suspended", (seen) => markets(seen, "suspended", `${figure(Object.values(seen.faulted).reduce((a: number, b) => a + (b ?? 0), 0))} by a fault`)],
  ["Last reconciliation", ({ reconciliation: last }) => (last ? [OUTCOMES[last.outcome], `At ${moment(last.time)}`] : ["–", "None since the start"])],
  ["Store", ({ storage }) => [bytes(storage.bytes), storage.free_bytes < 0 ? "Free space unknown" : `${bytes(storage.free_bytes)} free`]],
];

function Tiles() {
  return (
    <dl class="tiles" id="tiles">
      {TILES.map(([name, read]) => {
        const [value, note] = overview.value ? read(overview.value) : ["–", "Unknown"];
        return <div><dt class="muted">{name}</dt><dd class="figure">{value}</dd><dd class="muted">{note}</dd></div>;
      })}
    </dl>
  );
}

function Feeds() {
  const trends = usePoll(extend, 1000);
  return (
    <div class="feeds">
      {lastOverview.value?.feeds.map((feed) => <FeedCard key={feed.name} feed={feed} trends={trends} />)}
    </div>
  );
}

export function OverviewView() {
  if (!lastOverview.value) return null;
  return (
    <>
      <Tiles />
      <div class="columns"><Feeds /><Events /></div>
    </>
  );
}
