import {
  defaultRangeExtractor, elementScroll, observeElementOffset, observeElementRect, type Range, Virtualizer,
} from "@tanstack/virtual-core";
import { useCallback, useLayoutEffect, useRef, useState } from "preact/hooks";

/** A row, with its height in pixels. */
export interface Sized {
  readonly key: string;
  readonly size: number;
}

/** Room for the heading above a row that the keys have moved to. */
const TOP_PADDING_PX = 34;

/** Says which rows to draw: those in sight, and the one at `kept`, which may hold the focus. */
export function useVirtualRows(rows: readonly Sized[], kept: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const [, setDrawn] = useState(0);
  const options = {
    count: rows.length, overscan: 4, scrollPaddingStart: TOP_PADDING_PX,
    observeElementRect, observeElementOffset, scrollToFn: elementScroll,
    getScrollElement: () => scroller.current,
    estimateSize: (index: number) => rows[index]?.size ?? 0,
    // The virtualizer measures anew when this function is another.
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    rangeExtractor: useCallback(
      (range: Range) => [...new Set([...defaultRangeExtractor(range), kept])].filter((index) => index >= 0).sort((a, b) => a - b),
      [kept],
    ),
    onChange: () => setDrawn((n) => n + 1),
  };
  const [virtualizer] = useState(() => new Virtualizer<HTMLDivElement, HTMLDivElement>(options));
  const drift = useDrift(virtualizer, rows);
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), []);
  useLayoutEffect(() => virtualizer._willUpdate());
  useLayoutEffect(() => {
    if (drift !== 0) scroller.current?.scrollBy(0, drift);
  }, [rows]);
  return { scroller, virtualizer };
}

/** How far new rows have moved the one at the top of the window. To scroll so far keeps the reader's place. */
function useDrift(virtualizer: Virtualizer<HTMLDivElement, HTMLDivElement>, rows: readonly Sized[]): number {
  const before = useRef(rows);
  const changed = before.current !== rows;
  before.current = rows;
  const offset = virtualizer.scrollOffset;
  if (!changed || !offset) return 0;
  const top = virtualizer.getVirtualItemForOffset(offset);
  let start = 0;
  for (const row of rows) {
    if (row.key === top?.key) {
      // A row that has gone far, as a finished event does, is not followed.
      return Math.abs(start - top.start) < innerHeight * 4 ? start - top.start : 0;
    }
    start += row.size;
  }
  return 0;
}
