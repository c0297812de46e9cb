import "./list.css";
import { signal } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Button } from "../shared/controls.js";
import { Empty } from "../shared/panels.js";
import { shownMarket } from "./route.js";
import { EventRow, MarketRow } from "./row.js";
import { filters, NO_FILTERS, type Row, rows } from "./rows.js";
import { session } from "./session.js";
import { Toolbar } from "./toolbar.js";
import { useVirtualRows } from "./virtual.js";

/** The market whose row Tab leads to. The arrow keys move it. */
const cursor = signal("");

export function focusList(): void {
  document.querySelector<HTMLElement>('.rows [tabindex="0"]')?.focus();
}

export function List() {
  return (
    <section class="list" aria-label="Markets">
      <Toolbar onDone={focusList} />
      {rows.value.length > 0 ? <Grid rows={rows.value} /> : <NoRows />}
    </section>
  );
}

function NoRows() {
  const shelf = session.value.catalogue.shelf.value;
  if (!shelf) return <Empty icon="clock" title="Loading the markets" />;
  if (shelf.groups.length === 0) return <Empty icon="chart" title="No markets yet">They appear here as soon as a feed sends them.</Empty>;
  return (
    <Empty icon="search" title="Nothing matches" action={<Button onClick={() => (filters.value = NO_FILTERS)}>Clear the filters</Button>}>
      Try a team, a runner, a player, a league, a market or a bookmaker.
    </Empty>
  );
}

const STEPS: Partial<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1, PageDown: 12, PageUp: -12, End: Infinity, Home: -Infinity };

function Grid({ rows }: { readonly rows: readonly Row[] }) {
  // The first row is a heading, so the first market is the second.
  const at = useMemo(() => Math.max(1, rows.findIndex((row) => row.key === cursor.peek())), [rows, cursor.value]);
  const { scroller, virtualizer } = useVirtualRows(rows, at);
  const wantedColumn = useRef<number | undefined>(undefined);
  const focusCell = (column: number) => {
    const cells = cellsOf(scroller.current?.querySelector('[tabindex="0"]'));
    cells[Math.max(0, Math.min(column, cells.length - 1))]?.focus({ preventScroll: true });
  };
  useLayoutEffect(() => {
    if (wantedColumn.current !== undefined) focusCell(wantedColumn.current);
    wantedColumn.current = undefined;
  });
  useLayoutEffect(() => scroller.current?.scrollTo(0, 0), [filters.value]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const column = cellsOf(document.activeElement).findIndex((cell) => cell === document.activeElement);
    const step = STEPS[event.key];
    if (step !== undefined) {
      let to = Math.max(1, Math.min(at + step, rows.length - 1));
      if (rows[to]?.heading) to += Math.sign(step);
      if (to !== at) wantedColumn.current = column;
      cursor.value = rows[to]?.key ?? "";
      virtualizer.scrollToIndex(to);
    } else if (event.key === "ArrowLeft" || event.key === "ArrowRight") {
      focusCell(column + (event.key === "ArrowLeft" ? -1 : 1));
    } else {
      return;
    }
    event.preventDefault();
  };
  const onFocusIn = ({ target }: FocusEvent) => {
    cursor.value = (target as Element).closest<HTMLElement>("[data-market]")?.dataset.market ?? cursor.value;
  };

  const shown = shownMarket();
  return (
    <div class="rows" ref={scroller} role="grid" aria-label="Markets" aria-rowcount={rows.length} data-steady onKeyDown={onKeyDown} onFocusIn={onFocusIn}>
      <div role="rowgroup" style={{ height: `${virtualizer.getTotalSize()}px` }}>
        {virtualizer.getVirtualItems().map(({ index, start, size }) => {
          const row = rows[index];
          if (!row) return null;
          const place = { market: row.market, index, start, size };
          return row.heading ? <EventRow key={row.key} {...place} /> : <MarketRow key={row.key} {...place} current={index === at} shown={row.market === shown} />;
        })}
      </div>
    </div>
  );
}

function cellsOf(inRow: Element | null | undefined): HTMLElement[] {
  return [...(inRow?.closest('[role="row"]')?.querySelectorAll<HTMLElement>("a, button") ?? [])];
}
