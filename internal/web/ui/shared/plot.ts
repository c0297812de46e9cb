import uPlot from "uplot";

/** What a chart draws. Times are Unix milliseconds, in rising order. */
export interface Plot {
  readonly times: readonly number[];
  /** One value for each time. A null is a gap. */
  readonly series: readonly { readonly name: string; readonly values: readonly (number | null)[] }[];
  readonly format: (value: number) => string;
  /** Each value holds until the next. */
  readonly stepped?: boolean;
  /** By default it is linear, and takes in zero. One of halves fits the values, as a spread or a total needs. */
  readonly scale?: "logarithmic" | "halves";
  /** Spans of time to shade. */
  readonly bands?: readonly (readonly [from: number, to: number])[];
  /** Moments to rule and name. */
  readonly marks?: readonly { readonly time: number; readonly label: string }[];
}

export const SERIES_COLOURS = 6;

export function seriesColour(index: number): string {
  return `var(--series-${index % SERIES_COLOURS})`;
}

const FONT = "11px Inter, system-ui, sans-serif";

/** `plot` is called at each drawing, so the data may change under the same options. */
export function chartOptions(host: HTMLElement, plot: () => Plot, onPoint: (index: number | undefined) => void): Omit<uPlot.Options, "width" | "height"> {
  // A canvas knows nothing of variables, so an element resolves them.
  const resolve = (colour: string) => {
    host.style.color = colour;
    return getComputedStyle(host).color;
  };
  const [muted, line, band] = [resolve("var(--muted)"), resolve("var(--line)"), resolve("var(--band)")];
  const { series, stepped, scale } = plot();
  const logarithmic = scale === "logarithmic";
  const axis = { stroke: muted, font: FONT, ticks: { show: false } };
  const paths = stepped ? uPlot.paths.stepped?.({ align: 1 }) : uPlot.paths.linear?.();
  const linearRange: uPlot.Range.Function = (_, least, most) => (scale === "halves" ? [least - 0.75, most + 0.75] : [Math.min(0, least), most > 0 ? most * 1.1 : 1]);
  return {
    ms: 1,
    padding: [10, 26, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { size: 7 } },
    // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- uPlot has its enums only as types.
    scales: { y: logarithmic ? { distr: 3, range: (_, least, most) => [least / 1.06, most * 1.06] } : { range: linearRange } },
    series: [{}, ...series.map((_, i) => ({ stroke: resolve(seriesColour(i)), width: 1.75, paths, points: { show: false } }))],
    axes: [
      {
        ...axis, size: 28, grid: { show: false }, space: (_, _axis, _least, _most, width) => Math.max(56, Math.min(90, width / 4)),
        // With a step longer than the chart, uPlot offers a time beyond its end.
        values: (u, times, _axis, _space, step) => times.map((time) => (time > (u.scales.x?.max ?? time) ? null : timeLabel(time, step))),
      },
      {
        ...axis, size: 56, grid: { stroke: line, width: 1 },
        values: (_, values) => values.map(plot().format),
        ...(scale === "halves" && { incrs: [0.5, 1, 2, 5, 10, 20, 50, 100] }),
        ...(logarithmic && { splits: (_, _axis, least, most) => logSplits(least, most), filter: (_, splits) => splits }),
      },
    ],
    hooks: {
      drawClear: [(u) => drawBands(u, plot(), band)],
      draw: [(u) => drawMarks(u, plot(), muted)],
      setCursor: [(u) => onPoint(u.cursor.idx ?? undefined)],
    },
  };
}

const toSecond = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const toMinute = new Intl.DateTimeFormat(undefined, { timeStyle: "short", hourCycle: "h23" });
const toDay = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short" });

function timeLabel(time: number, stepMs: number): string {
  if (stepMs >= 86_400_000) return toDay.format(time);
  return (stepMs >= 60_000 ? toMinute : toSecond).format(time);
}

/** Round values that are about evenly spread on a logarithmic scale, however narrow it is. */
function logSplits(least: number, most: number): number[] {
  const digits = most / least > 2 ? 2 : 3;
  return [...new Set([0.08, 0.36, 0.64, 0.92].map((part) => Number((least * (most / least) ** part).toPrecision(digits))))];
}

function drawBands(u: uPlot, { bands = [] }: Plot, colour: string): void {
  const { left, top, width, height } = u.bbox;
  u.ctx.save();
  u.ctx.fillStyle = colour;
  for (const [from, to] of bands) {
    const start = Math.max(left, u.valToPos(from, "x", true));
    const end = Math.min(left + width, u.valToPos(to, "x", true));
    if (end >= start) u.ctx.fillRect(start, top, Math.max(end - start, 2), height);
  }
  u.ctx.restore();
}

function drawMarks(u: uPlot, { marks = [] }: Plot, colour: string): void {
  const { ctx, bbox: { left, top, width, height } } = u;
  const scale = uPlot.pxRatio;
  ctx.save();
  ctx.fillStyle = colour;
  ctx.font = FONT.replace("11", String(11 * scale));
  ctx.textBaseline = "top";
  for (const { time, label } of marks) {
    const x = Math.round(u.valToPos(time, "x", true));
    if (x < left || x > left + width) continue;
    for (let y = top; y < top + height; y += 6 * scale) ctx.fillRect(x, y, scale, 3 * scale);
    const onRight = x > left + width / 2;
    ctx.textAlign = onRight ? "right" : "left";
    ctx.fillText(label, x + (onRight ? -5 : 6) * scale, top - 8 * scale);
  }
  ctx.restore();
}
