import type { Quote, Selection } from "@oddspine/client";
import { Card } from "../shared/panels.js";
import { bestOdds, fairOdds, type Source, sourcesOf } from "./compare.js";
import type { Seen } from "./live.js";
import { ruleText, selectionName, sellerName } from "./names.js";
import { showOdds } from "./odds.js";
import { Price } from "./price.js";
import { linkTo } from "./route.js";
import { describe, STATES } from "./standing.js";

/** The providers' back prices side by side. */
export function Sources({ canonical, markets }: { readonly canonical: Quote; readonly markets: readonly Seen[] }) {
  const sources = sourcesOf(canonical, markets);
  const barred = sources.filter(({ standing }) => standing.state !== "open");
  const nameOf = (id: string, quote: Quote) => (sources.filter(({ lead }) => sellerName(lead) === sellerName(quote)).length > 1 ? id : sellerName(quote));
  return (
    <Card title="Sources" id="sources" tools={<span class="hint optional">Fair is the sources' average, without their margins</span>}>
      <div class="table-scroll">
        <table class="table prices">
          <thead>
            <tr>
              <th scope="col">Selection</th>
              {sources.map(({ id, lead, standing }) => (
                <th scope="col" class="source" key={id} data-source={id} data-state={standing.state}>
                  <a class="clip" title={id} href={linkTo(lead.market)}>{nameOf(id, lead)}</a>
                  {standing.state === "open"
                    ? <small>{id === canonical.source && "Followed"}</small>
                    : <small class={STATES[standing.state].tone}>{STATES[standing.state].label}</small>}
                </th>
              ))}
              <th scope="col" class="figure fair">Fair</th>
            </tr>
          </thead>
          <tbody>{canonical.selections.map((selection) => <Outcome key={selection.id} selection={selection} sources={sources} />)}</tbody>
          <tfoot>
            <tr class="muted">
              <th scope="row">Margin</th>
              {sources.map(({ book }) => <td class="margin">{book === undefined ? "–" : `${((book - 1) * 100).toFixed(1)}%`}</td>)}
              <td />
            </tr>
          </tfoot>
        </table>
      </div>
      {barred.map(({ id, lead, standing }) => <p key={id} class={`footnote ${STATES[standing.state].tone}`}><b>{nameOf(id, lead)}</b> · {describe(standing)}</p>)}
      {sources.map(({ id, lead }) => lead.rules && <p key={id} class="footnote"><b>{nameOf(id, lead)}</b> · {lead.rules.map(ruleText).join(" ")}</p>)}
    </Card>
  );
}

function Outcome({ selection, sources }: { readonly selection: Selection; readonly sources: readonly Source[] }) {
  const best = sources.length > 1 ? bestOdds(sources, selection.id) : 0;
  const fair = fairOdds(sources, selection.id);
  return (
    <tr data-outcome={selection.id}>
      <th scope="row">{selectionName(selection)}</th>
      {sources.map(({ id, offers }) => {
        const offer = offers.get(selection.id);
        return <td key={id} data-source={id}>{offer && <Price seen={offer.seen} selection={offer.selection} place="sources" best={offer.odds === best} />}</td>;
      })}
      <td class="figure fair">{fair === undefined ? "–" : showOdds(fair)}</td>
    </tr>
  );
}
