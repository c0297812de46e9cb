import type { Level, Selection } from "@oddspine/client";
import { useState } from "preact/hooks";
import { Button } from "../shared/controls.js";
import { Card } from "../shared/panels.js";
import { Depth } from "./depth.js";
import type { Seen } from "./live.js";
import { count, selectionLabel } from "./names.js";
import { showPrice, showSize } from "./odds.js";
import { Price } from "./price.js";
import { DEPTH } from "./session.js";
import { objection } from "./standing.js";

/** An outright may have hundreds of selections, and each row is drawn at every change. */
const ROWS_AT_ONCE = 40;

/** Every selection's prices. A bookmaker has one for each, and an exchange a ladder on both sides. */
export function Ladders({ seen }: { readonly seen: Seen }) {
  const { selections, market, size_unit } = seen.quote;
  const [limit, setLimit] = useState(ROWS_AT_ONCE);
  const [opened, setOpened] = useState<string | undefined>(undefined);
  const exchange = selections.some(({ back, lay }) => lay.length > 0 || back[0]?.[1]);
  const hint = exchange && <span class="hint">{size_unit && `Sizes in ${size_unit}. `}Choose a name for every level that is kept</span>;
  return (
    <Card title={exchange ? "Ladders" : "Prices"} id="ladders" tools={hint}>
      <div class="table-scroll">
        <table class="table prices ladders">
          <thead>
            <tr>
              <th scope="col">Selection</th>
              {exchange && <><td class="deeper" /><td class="deeper" /></>}
              <th scope="col" class="side">Back</th>
              {exchange && <><th scope="col" class="side">Lay</th><td class="deeper" /><td class="deeper" /></>}
            </tr>
          </thead>
          <tbody>
            {selections.slice(0, limit).map((selection) => (
              <Ladder key={selection.id} seen={seen} selection={selection} exchange={exchange} onOpen={() => setOpened(selection.id)} />
            ))}
          </tbody>
        </table>
      </div>
      {selections.length > limit && (
        <p class="footnote"><Button small onClick={() => setLimit(limit + ROWS_AT_ONCE)}>Show more of {count(selections.length, "selection")}</Button></p>
      )}
      {opened !== undefined && <Depth market={market} selection={opened} onClose={() => setOpened(undefined)} />}
    </Card>
  );
}

interface LadderProps {
  readonly seen: Seen;
  readonly selection: Selection;
  readonly exchange: boolean;
  readonly onOpen: () => void;
}

function Ladder({ seen, selection, exchange, onOpen }: LadderProps) {
  const { back, lay, last, volume, sp, projected_sp: projected } = selection;
  const label = selectionLabel(seen.quote, selection);
  const barred = objection(seen.standing, selection) !== "";
  const deeper = (levels: readonly Level[]) => Array.from({ length: DEPTH - 1 }, (_, i) => <Deeper level={levels[i + 1]} barred={barred} />);
  const start = sp ? `SP ${showPrice(sp)}` : projected && `Projected SP ${showPrice(projected)}`;
  const figures = [start, last && `Last ${showPrice(last)}`, volume && `${showSize(volume)} traded`].filter(Boolean).join(" · ");
  return (
    <tr>
      <th scope="row">
        {exchange ? <button type="button" class="runner" aria-haspopup="dialog" onClick={onOpen}>{label}</button> : label}
        {figures && <small class="muted figure">{figures}</small>}
      </th>
      {exchange && deeper(back).reverse()}
      <td><Price seen={seen} selection={selection} place="ladder" /></td>
      {exchange && <td><Price seen={seen} selection={selection} side="lay" place="ladder" /></td>}
      {exchange && deeper(lay)}
    </tr>
  );
}

function Deeper({ level, barred }: { readonly level: Level | undefined; readonly barred: boolean }) {
  return (
    <td class="deeper">
      {level && <div class="level figure">{barred ? <s>{showPrice(level[0])}</s> : <b>{showPrice(level[0])}</b>}<small>{level[1] && showSize(level[1])}</small></div>}
    </td>
  );
}
