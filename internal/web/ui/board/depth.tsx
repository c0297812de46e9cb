import type { Level } from "@oddspine/client";
import { useLayoutEffect, useState } from "preact/hooks";
import { Dialog } from "../shared/dialog.js";
import { Empty, Notice } from "../shared/panels.js";
import { Live } from "./live.js";
import { count, selectionLabel } from "./names.js";
import { showPrice, showSize } from "./odds.js";
import { newClient } from "./session.js";
import { objection } from "./standing.js";

const MOST_LEVELS = 100;

interface DepthProps {
  readonly market: string;
  readonly selection: string;
  readonly onClose: () => void;
}

/** All that is served of one selection's ladder. It has a stream of its own, so that the board's stays shallow. */
export function Depth({ market, selection: id, onClose }: DepthProps) {
  const [live] = useState(() => new Live(newClient(MOST_LEVELS).subscribe({ markets: [market] })));
  useLayoutEffect(() => () => live.subscription.close(), []);
  const offer = live.readOffer(market, id);
  if (!offer) {
    const title = live.state.value === "live" ? "This selection has gone" : "Loading the ladder";
    return <Dialog title="Depth" onClose={onClose}><Empty icon="clock" title={title}>{live.error.value?.message}</Empty></Dialog>;
  }
  const { seen, selection } = offer;
  const barred = objection(seen.standing, selection);
  const largest = Math.max(1, ...[...selection.back, ...selection.lay].map(([, size]) => Number(size)));
  const side = (name: string, levels: readonly Level[]) => (
    <table class={`depth-side figure ${name.toLowerCase()}`}>
      <thead><tr><th scope="col">{name}</th><th scope="col">{seen.quote.size_unit || "Size"}</th></tr></thead>
      <tbody>
        {levels.map(([price, size]) => (
          <tr key={price} style={{ "--share": `${(100 * Number(size)) / largest}%` }}>
            <td>{barred ? <s>{showPrice(price)}</s> : <b>{showPrice(price)}</b>}</td>
            <td>{size && showSize(size)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
  return (
    <Dialog title={selectionLabel(seen.quote, selection)} onClose={onClose}>
      {barred && <Notice tone="warn" icon="lock">{barred}</Notice>}
      <div class="depth" tabIndex={0} role="group" aria-label="Depth">{side("Back", selection.back)}{side("Lay", selection.lay)}</div>
      <p class="hint">
        The service has {count(Math.max(selection.back.length, selection.lay.length), "level")} here. It keeps only as many as its <code>depth</code> setting
        allows, so the venue may offer more.
      </p>
    </Dialog>
  );
}
