import "./price.css";
import { useEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../shared/icon.js";
import { Age } from "./age.js";
import { isPicked, type Side, togglePick } from "./bets.js";
import type { Offer } from "./live.js";
import { lineOf, missingLine, selectionLabel, selectionName, sellerName } from "./names.js";
import { oddsOf, showPrice, showSize } from "./odds.js";
import { objection, SELECTION_STATES } from "./standing.js";

interface PriceProps extends Offer {
  readonly side?: Side;
  /** Where it stands: the list names the selection, a ladder gives the size, the best names its seller, and the others give their age. */
  readonly place: "list" | "sources" | "screen" | "best" | "ladder";
  readonly best?: boolean;
}

/** The best price on one side of a selection. A click puts it on the slip, if it is usable. */
export function Price({ seen, selection, side = "back", place, best }: PriceProps) {
  const [price, size] = selection[side][0] ?? [];
  const barred = objection(seen.standing, selection);
  const usable = !barred && price !== undefined;
  const move = useMove(usable ? price : undefined);
  const { quote } = seen;
  /** What was on show when the press began. The slip tells of any change since. */
  const pressed = useRef<Offer | undefined>(undefined);
  const pick = ({ detail: clicks }: MouseEvent) => {
    const offer = (clicks > 0 ? pressed.current : undefined) ?? { seen, selection };
    pressed.current = undefined;
    if (usable && offer.seen.standing.state === "open") togglePick({ ...offer, side });
  };
  const result = selection.status === "suspended" ? "" : SELECTION_STATES[selection.status];
  const text = result || (price === undefined ? "–" : showPrice(price));
  // Some feeds have only trades, and a list of dashes would tell nothing.
  const last = place === "list" && !barred && price === undefined && selection.last;
  const said = `${selectionLabel(quote, selection)}, ${sellerName(quote)}, ${side} ${price === undefined ? "has no price" : text}${best ? ", best" : ""}${barred && `. ${barred}`}`;
  return (
    <button
      type="button" class={`price price-${place} ${side}`} tabIndex={place === "list" ? -1 : undefined}
      data-selection={selection.id} data-status={selection.status} data-usable={String(usable)} data-barred={barred ? "" : undefined} data-move={move?.direction} data-best={best ? "" : undefined}
      aria-disabled={!usable} aria-pressed={isPicked(seen.quote.market, selection.id, side)} aria-label={said} title={barred || undefined}
      onPointerDown={() => (pressed.current = { seen, selection })} onClick={pick}
    >
      {move && <i key={move.count} class="flash" />}
      {place === "list" && <small><span class="clip">{selectionName(selection)}</span><b class="price-line">{missingLine(quote, selection)}</b></small>}
      <span class={`price-value figure${text.length > 7 || last ? " long" : ""}`}>
        {barred && !result && <Icon name={seen.standing.state === "expired" ? "clock" : "lock"} />}
        {last ? `Last ${showPrice(last)}` : barred && !result && price !== undefined ? <s>{text}</s> : text}
      </span>
      {place === "ladder" && size && !result && <small class="figure">{showSize(size)}</small>}
      {place === "best" && <small class="clip">{sellerName(quote)}</small>}
      {(place === "sources" || place === "screen") && !result && price !== undefined && (
        <small>{place === "screen" && <b class="price-line">{lineOf(quote, selection)}</b>}<Age quote={quote} /></small>
      )}
    </button>
  );
}

interface Move {
  readonly direction: "up" | "down";
  readonly count: number;
}

const MOVE_SHOWN_MS = 1800;

/** How the odds last changed, for a little while. Up means that they lengthened, in any format. */
function useMove(price: string | undefined): Move | undefined {
  const last = useRef<{ price?: string; move?: Move }>({ price }).current;
  const [faded, setFaded] = useState<Move | undefined>(undefined);
  if (price !== last.price) {
    const count = (last.move?.count ?? 0) + 1;
    last.move = price && last.price ? { direction: oddsOf(price) > oddsOf(last.price) ? "up" : "down", count } : undefined;
    last.price = price;
  }
  const { move } = last;
  useEffect(() => {
    const timer = move && setTimeout(() => setFaded(move), MOVE_SHOWN_MS);
    return () => clearTimeout(timer);
  }, [move]);
  return move === faded ? undefined : move;
}
