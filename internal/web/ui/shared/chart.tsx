import "uplot/dist/uPlot.min.css";
import "./chart.css";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { chartOptions, type Plot, seriesColour } from "./plot.js";
import { dark } from "./theme.js";

interface ChartProps extends Plot {
  /** What a screen reader says in place of the picture. */
  readonly label: string;
  readonly height: number;
}

/** Lines over time. The legend shows the values under the pointer, or else the last. */
export function Chart(props: ChartProps) {
  const { label, height, times, series, format } = props;
  const host = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | null>(null);
  const latest = useRef(props);
  latest.current = props;
  const [pointed, setPointed] = useState<number | undefined>(undefined);

  useLayoutEffect(() => {
    const element = host.current;
    if (!element) return undefined;
    const made = new uPlot({ ...chartOptions(element, () => latest.current, setPointed), width: element.clientWidth, height }, undefined, element);
    const observer = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height }));
    observer.observe(element);
    plot.current = made;
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [dark.value, series.length, height, props.stepped, props.scale]);

  useLayoutEffect(() => plot.current?.setData([times, ...series.map((line) => line.values)] as uPlot.AlignedData));

  const at = pointed ?? times.length - 1;
  return (
    <div class="chart">
      <div class="chart-plot" ref={host} style={{ height: `${height}px` }} role="img" aria-label={label} />
      <ul class="chart-legend">
        {series.map(({ name, values }, i) => (
          <li>
            <i style={{ background: seriesColour(i) }} />
            <span class="clip muted">{name}</span>
            <b class="figure">{typeof values[at] === "number" ? format(values[at]) : "–"}</b>
          </li>
        ))}
        {pointed !== undefined && <li class="chart-time muted figure">{new Date(times[at] ?? 0).toLocaleTimeString()}</li>}
      </ul>
    </div>
  );
}
