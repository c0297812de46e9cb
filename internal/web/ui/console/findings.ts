import { computed } from "@preact/signals";
import type { Tone } from "../shared/controls.js";
import type { Refusal } from "./api.js";
import { coverageOf, nameOf } from "./coverage.js";
import { feedFault, total, worst } from "./health.js";
import type { Feed, Overview, ShardStops, Status } from "./replies.js";
import { isCurrent, isStopped, service } from "./service.js";
import { count, duration, figure, moment, sentence, shardName } from "./words.js";

export interface Finding {
  readonly tone: Tone;
  readonly headline: string;
  readonly detail: string;
  /** The view that says more. */
  readonly view?: "holds" | "reconciliation";
}

// These two are the thresholds of the alerts on the same things.
const BEHIND_MS = 2000;
const FAULTED_SHARE = 0.1;

/** All betting is stopped only once every shard says so itself. */
function ofShards(shards: readonly ShardStops[]): Finding | undefined {
  const hold = shards.find(isStopped)?.holds[0];
  const silent = shards.filter(({ unknown }) => unknown).map(({ shard }) => `${shardName(shard)} does not answer`);
  if (!hold) return silent[0] ? { tone: "warn", headline: silent[0], detail: "Whether betting is stopped there is not known." } : undefined;
  const placed = `Placed by ${hold.by} at ${moment(hold.time)}: “${hold.reason}”`;
  if (shards.every(isStopped)) return { tone: "bad", headline: "All betting is stopped", detail: placed, view: "holds" };
  const open = shards.filter((shard) => !isStopped(shard) && !shard.unknown).map(({ shard }) => `${shardName(shard)} is taking bets`);
  return { tone: "bad", headline: "Betting is stopped on some shards only", detail: `${[...open, ...silent].join(". ")}. ${placed}` };
}

function ofHolds({ holds: listed, hold_count: all }: Overview): Finding | undefined {
  const narrow = listed.filter((hold) => !hold.everything);
  const holds = all - (listed.length - narrow.length);
  const [widest] = narrow;
  if (!widest) return undefined;
  const others = holds > 1 ? ` There ${holds === 2 ? "is" : "are"} ${count(holds - 1, "other hold")}.` : "";
  const detail = `Placed by ${widest.by} at ${moment(widest.time)}: “${widest.reason}”${others && "."}${others}`;
  const idle = coverageOf(widest)?.markets === 0;
  return { tone: "warn", headline: idle ? `A hold on ${nameOf(widest)} covers nothing` : `A hold is in force on ${nameOf(widest)}`, detail, view: "holds" };
}

function ofFeed(feed: Feed, { faulted, feeds }: Overview): Finding | undefined {
  const fault = feedFault(feed);
  if (fault) {
    const alone = feeds.every((other) => feedFault(other) && other.open === 0);
    const effect = feed.suspended > 0 ? `${count(feed.suspended, "market")} ${feed.suspended === 1 ? "is" : "are"} suspended. ` : "";
    return { tone: alone ? "bad" : "warn", headline: `Feed ${feed.name} ${fault.headline}`, detail: effect + fault.cause };
  }
  const suspended = faulted[feed.name] ?? 0;
  if (suspended > FAULTED_SHARE * (feed.open + feed.suspended)) {
    return { tone: "warn", headline: `Faults suspend ${count(suspended, "market")} of feed ${feed.name}`, detail: "The feed itself is in sync. A resync asks for them afresh." };
  }
  const behind = worst(feed, "lag_ms");
  if (feed.recorded || behind < BEHIND_MS) return undefined;
  return { tone: "warn", headline: `Feed ${feed.name} is running late`, detail: `Its last message took ${duration(behind)} longer than its quickest.` };
}

function ofReconciliation({ reconciliation: last }: Overview): Finding | undefined {
  if (!last || last.outcome === "agreed") return undefined;
  const view = "reconciliation";
  const [differing] = last.unmended ?? [];
  if (differing) {
    const found = `At ${moment(differing.time)}, ${differing.url} had ${count(differing.differences, "difference")}, and it has not agreed since.`;
    return { tone: "bad", headline: "A gateway differs from the writer", detail: `${found} A wrong price may be open.`, view };
  }
  if (last.outcome === "failed") return { tone: "warn", headline: "A gateway was not compared with the writer", detail: `The reconciliation at ${moment(last.time)} failed.`, view };
  const found = `The reconciliation at ${moment(last.time)} found ${count(last.differences, "difference")}.`;
  return { tone: "warn", headline: "A gateway differed from the writer, and was mended", detail: found, view };
}

/** A narrow hold comes last: somebody meant it, and it must not hide a failure. */
function ofWriter(seen: Overview, shards: readonly ShardStops[]): Finding[] {
  const { storage: { halted }, ready, feeds } = seen;
  const found: (Finding | undefined)[] = [
    halted ? { tone: "bad", headline: "All feeds are halted", detail: sentence(halted) } : undefined,
    ofShards(shards),
    ofReconciliation(seen),
    ...(halted ? [] : feeds.map((feed) => ofFeed(feed, seen))),
    ready ? undefined : { tone: "warn", headline: "The gateway is loading the markets", detail: "It serves no prices until it has them." },
    ofHolds(seen),
  ];
  const problems = found.flatMap((finding) => finding ?? []).sort((a, b) => Number(b.tone === "bad") - Number(a.tone === "bad"));
  if (problems.length > 0) return problems;
  const inSync = feeds.length === 1 ? "The feed is in sync" : `${feeds.length === 2 ? "Both" : `All ${figure(feeds.length)}`} feeds are in sync`;
  const open = seen.counted_ms < 0 ? "" : `, with ${figure(total(feeds, "open"))} of the providers’ markets open`;
  return [{ tone: "good", headline: "All is well", detail: `${inSync}${open}. No hold is in force.` }];
}

function ofRole({ role, ready }: Status): Finding {
  if (role === "standby") return { tone: "accent", headline: "This process is a standby", detail: "It takes over if the writer stops." };
  if (!ready) return { tone: "warn", headline: "This gateway is loading the markets", detail: "It serves no prices until it has them." };
  return { tone: "accent", headline: "This process is a gateway", detail: "It has loaded the markets, and passes on what a writer publishes." };
}

function ofFailure({ status, message }: Refusal, answeredAt: number): Finding {
  const since = answeredAt > 0 ? ` It last did at ${moment(answeredAt)}.` : "";
  if (status === 403) return { tone: "bad", headline: "The service refuses this browser", detail: sentence(message) };
  const headline = status === 503 ? "The writer is not answering" : "The service cannot be reached";
  const cause = status === 0 ? "" : `${sentence(message)} `;
  return { tone: "bad", headline, detail: `${cause}No figure is shown until it answers.${since}` };
}

/** What an operator should know, worst first. There is always one. */
export const findings = computed((): readonly Finding[] => {
  const [seen, failure] = [service.value.value, service.failure.value];
  if (failure) return [ofFailure(failure, service.answeredAt.value)];
  if (!seen || !isCurrent.value) return [{ tone: "neutral", headline: "Waiting for the service", detail: "No figure is shown until it answers." }];
  return seen.overview ? ofWriter(seen.overview, seen.shards) : [ofShards(seen.shards) ?? [], ofRole(seen.status)].flat();
});
