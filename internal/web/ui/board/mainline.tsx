import type { MainLine, Point, Quote } from "@oddspine/client";
import { useEffect, useState } from "preact/hooks";
import { Chart } from "../shared/chart.js";
import { Select } from "../shared/controls.js";
import { Card } from "../shared/panels.js";
import { showTime, signed } from "./names.js";
import { sellerId } from "./sellers.js";
import { replay, session } from "./session.js";

const REFRESH_MS = 10_000;
const POINTS_WANTED = 1000;
const HEIGHT_PX = 150;

function useMainLines({ event, period, line }: Quote, type: "spread" | "total"): { lines: readonly MainLine[]; error?: string } {
  const { client } = session.value;
  const [loaded, setLoaded] = useState<{ lines: readonly MainLine[]; error?: string }>({ lines: [] });
  useEffect(() => {
    if (replay.peek()) return undefined;
    const stop = new AbortController();
    const load = () => void client.lines(event.id, { marketTypes: [type], newest: true, limit: POINTS_WANTED }, { signal: stop.signal }).then(
      (reply) => setLoaded({ lines: reply?.lines.filter((entry) => entry.period === period && !entry.stat) ?? [] }),
      (error: unknown) => !stop.signal.aborted && setLoaded((last) => ({ ...last, error: error instanceof Error ? error.message : String(error) })),
    );
    load();
    const timer = setInterval(load, REFRESH_MS);
    return () => {
      clearInterval(timer);
      stop.abort();
    };
  }, [client, event.id, type, period, line]);
  return loaded;
}

/** How one bookmaker's main spread or total moved from line to line. It draws nothing where no provider marks a main line. */
export function MainLineChart({ quote, type }: { readonly quote: Quote; readonly type: "spread" | "total" }) {
  const { live } = session.value;
  const { lines, error } = useMainLines(quote, type);
  const [chosen, setChosen] = useState(sellerId(quote));
  const shown = lines.find((line) => sellerId(line) === chosen) ?? lines[0];
  if (!shown) return error ? <Card title="Main line" id="main-line"><p class="footnote warn">It did not load: {error}</p></Card> : null;

  const format = (value: number) => (type === "spread" ? signed(value) : String(Number(value.toFixed(2))));
  const valueOf = ({ status, line }: Point) => (status === "closed" || line === undefined ? null : Number(line));
  const last = shown.points.at(-1);
  const end = last?.status === "closed" ? last.time : live.subscription.now() ?? 0;
  // Each line has a point at both ends, so that it runs right up to a gap.
  const times = shown.points.flatMap(({ time }, i) => [time, shown.points[i + 1]?.time ?? Math.max(end, time + 1)]);
  const values = shown.points.flatMap((point) => [valueOf(point), valueOf(point)]);
  const name = type === "total" ? "Total" : live.subscription.quotes.get(shown.market)?.event.home ?? "Home side";
  const options = lines.map((line) => [sellerId(line), line.bookmaker_name ?? sellerId(line)] as const);
  const milestones = Object.entries({ Opening: shown.opening, Closing: shown.closing }).flatMap(([which, point]) => (
    point?.line ? `${which} line ${format(Number(point.line))} (${showTime(point.time)})` : []
  ));
  return (
    <Card title="Main line" id="main-line" tools={<Select label="Bookmaker" value={sellerId(shown)} options={options} onChange={setChosen} />}>
      <Chart label={`The main ${type} over time`} height={HEIGHT_PX} times={times} series={[{ name, values }]} format={format} stepped scale="halves" />
      {milestones.length > 0 && <p class="footnote figure">{milestones.join(" · ")}</p>}
      {error && <p class="footnote warn">It may be out of date: {error}</p>}
    </Card>
  );
}
