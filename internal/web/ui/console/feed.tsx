import { useSignal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { Chart } from "../shared/chart.js";
import { Badge, Button } from "../shared/controls.js";
import { Table } from "../shared/panels.js";
import { media } from "../shared/theme.js";
import { post } from "./api.js";
import { announce, Confirm } from "./commands.js";
import { DemoBar } from "./demo.js";
import { currentStreams, feedFault, streamFault, worst } from "./health.js";
import { PlaceHold } from "./hold-forms.js";
import { Facts } from "./parts.js";
import type { Poll } from "./poll.js";
import type { Feed, Sample, Stream } from "./replies.js";
import { Report } from "./report.js";
import { isCurrent, lastOverview } from "./service.js";
import { trendOf } from "./trends.js";
import { compact, count, duration, figure } from "./words.js";

const MOST_STREAMS = 20;
const CHART_HEIGHT = 140;
/** A phone has room to label two minutes. */
const NARROW_SAMPLES = 120;
const narrow = media("(width < 720px)");

function State({ feed }: { readonly feed: Feed }) {
  if (!isCurrent.value) return <Badge dot>Unknown</Badge>;
  const fault = feedFault(feed);
  const held = lastOverview.value?.holds.some((hold) => hold.everything ?? hold.feed === feed.name);
  return (
    <>
      {fault && <Badge tone="warn" dot>{fault.label}</Badge>}
      {!fault && (feed.recorded ? <Badge dot>Recording</Badge> : <Badge tone="good" dot>In sync</Badge>)}
      {held && <Badge tone="bad">Held</Badge>}
    </>
  );
}

function Figures({ feed }: { readonly feed: Feed }) {
  const counted = isCurrent.value && lastOverview.value?.counted_ms !== -1;
  const streams = isCurrent.value ? currentStreams(feed) : [];
  const only = streams.length === 1 ? streams[0] : undefined;
  const timed = streams.length > 0 && !feed.recorded;
  return (
    <Facts facts={[
      ["Open", counted ? figure(feed.open) : "–"],
      ["Suspended", counted ? figure(feed.suspended) : "–"],
      ["Canonical", counted ? figure(feed.followed) : "–"],
      ["Quiet for", timed ? duration(worst(feed, "silence_ms")) : "–"],
      ["Epoch", only ? only.epoch : "–"],
      ["Sequence", only ? figure(only.seq) : "–"],
    ]} />
  );
}

function Charts({ name, trends }: { readonly name: string; readonly trends: Poll<readonly Sample[]> }) {
  const samples = trends.value.value;
  const { times, lags, rates, faults } = useMemo(() => trendOf(name, samples?.slice(narrow.value ? -NARROW_SAMPLES : 0) ?? []), [name, samples, narrow.value]);
  if (times.length < 3) return <p class="charts charts-waiting muted">The charts begin in a moment.</p>;
  const shared = { times, bands: faults, height: CHART_HEIGHT };
  return (
    <div class={isCurrent.value && !trends.failure.value ? "charts" : "charts old"}>
      <Chart {...shared} label={`Lag of feed ${name}`} series={[{ name: "Lag", values: lags }]} format={duration} />
      <Chart {...shared} label={`Inputs of feed ${name} per second`} series={[{ name: "Inputs per second", values: rates }]} format={compact} />
      {faults.length > 0 && <p class="charts-key muted"><i />Out of sync</p>}
    </div>
  );
}

function Streams({ feed }: { readonly feed: Feed }) {
  const faulty = (stream: Stream) => Number(streamFault(feed, stream) !== undefined);
  const rows = [...feed.streams].sort((a, b) => faulty(b) - faulty(a)).slice(0, MOST_STREAMS);
  return (
    <details class="streams">
      <summary>{count(feed.streams.length, "stream")}{rows.length < feed.streams.length && `, of which ${rows.length} are listed`}</summary>
      <Table label={`Streams of feed ${feed.name}`} rows={rows} keyOf={(stream) => stream.name} columns={[
        { title: "Stream", cell: (stream) => stream.name || "–" },
        { title: "State", cell: (stream) => <Badge tone={faulty(stream) ? "warn" : "good"}>{streamFault(feed, stream)?.label ?? "In sync"}</Badge> },
        { title: "Sequence", figure: true, cell: (stream) => figure(stream.seq) },
        { title: "Lag", figure: true, cell: (stream) => duration(stream.source_lag_ms) },
        { title: "Quiet for", figure: true, cell: (stream) => duration(stream.silence_ms) },
      ]} />
    </details>
  );
}

function Resync({ feed, onClose }: { readonly feed: Feed; readonly onClose: () => void }) {
  const named = feed.streams.filter((stream) => stream.name);
  return (
    <Confirm title={`Resync feed ${feed.name}?`} verb="Resync" onClose={onClose} command={async (fields) => {
      await post("resync", { feed: feed.name, stream: fields("stream") });
      announce(`Feed ${feed.name} has been asked for a snapshot.`);
    }}>
      <p class="muted">Its markets are suspended until the provider sends a fresh snapshot.</p>
      {named.length > 1 && (
        <label class="field">
          Stream
          <select class="input" name="stream"><option value="">All</option>{named.map(({ name }) => <option key={name} value={name}>{name}</option>)}</select>
        </label>
      )}
    </Confirm>
  );
}

export function FeedCard({ feed, trends }: { readonly feed: Feed; readonly trends: Poll<readonly Sample[]> }) {
  const asking = useSignal<"resync" | "hold" | undefined>(undefined);
  const close = () => (asking.value = undefined);
  const condition = lastOverview.value?.demo?.providers[feed.name];
  return (
    <section class="card feed" data-feed={feed.name} aria-label={`Feed ${feed.name}`}>
      <header>
        <h3><span class="clip">{feed.name}</span> <span class="muted">{feed.kind}</span> <State feed={feed} /></h3>
        {!feed.recorded && <Button small name="resync" onClick={() => (asking.value = "resync")}>Resync</Button>}
        <Button small name="hold" onClick={() => (asking.value = "hold")}>Hold</Button>
      </header>
      <Figures feed={feed} />
      <Charts name={feed.name} trends={trends} />
      {feed.streams.length > 1 && isCurrent.value && <Streams feed={feed} />}
      {isCurrent.value && <Report feed={feed} />}
      {condition && <DemoBar feed={feed.name} condition={condition} />}
      {asking.value === "resync" && <Resync feed={feed} onClose={close} />}
      {asking.value === "hold" && <PlaceHold feed={feed.name} onClose={close} />}
    </section>
  );
}
