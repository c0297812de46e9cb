import type { ComparedMarket, ComparedSource, Quote, Selection } from "@oddspine/client";
import { Card } from "../shared/panels.js";
import { BestPrice, FairPrice, isBest } from "./best.js";
import { offerOf, type Seen } from "./live.js";
import { ruleText, selectionLabel } from "./names.js";
import { showPercent } from "./odds.js";
import { Price } from "./price.js";
import { linkTo } from "./route.js";
import { sellerId, sellersOf, sourceId } from "./sellers.js";
import { describe, STATES } from "./standing.js";
import { useWatched } from "./watched.js";

/** One provider's version of a canonical market. */
interface Source {
  readonly id: string;
  readonly name: string;
  readonly parts: readonly Seen[];
  /** The part that says most of its state. */
  readonly lead: Seen;
  readonly compared: ComparedSource | undefined;
}

function sourcesOf(markets: readonly Seen[], compared: ComparedMarket | undefined): Source[] {
  const sellers = sellersOf(markets.map(({ quote }) => quote));
  return [...Map.groupBy(markets, ({ quote }) => sourceId(quote))].flatMap(([id, parts]) => {
    const lead = parts.find(({ standing }) => standing.state !== "open" && standing.state !== "closed") ?? parts.find(({ standing }) => standing.state === "open") ?? parts[0];
    const name = sellers.find((seller) => lead && seller.id === sellerId(lead.quote))?.name ?? id;
    return lead ? { id, name, parts, lead, compared: compared?.sources.find(({ source }) => source === id) } : [];
  }).sort((a, b) => a.name.localeCompare(b.name));
}

function Remark({ source: { id, lead: { quote, standing }, compared }, followed }: { readonly source: Source; readonly followed: string | undefined }) {
  if (standing.state !== "open") return <small class={STATES[standing.state].tone}>{STATES[standing.state].label}</small>;
  if (quote.behind_play) return <small class="warn">Pre-match</small>;
  if (compared?.outlier) return <small class="warn">Outlier</small>;
  return <small>{id === followed && "Followed"}</small>;
}

/** The providers' back prices side by side. Best and fair prices and margins are the gateway's. */
export function Sources({ canonical, markets }: { readonly canonical: Quote; readonly markets: readonly Seen[] }) {
  const compared = useWatched((client) => client.watchComparisons({ markets: [canonical.market] }), canonical.market).read(canonical.market);
  const sources = sourcesOf(markets, compared);
  const barred = Map.groupBy(sources.filter(({ lead }) => lead.standing.state !== "open"), ({ lead }) => describe(lead.standing));
  return (
    <Card title="Sources" id="sources" tools={<span class="hint optional">Fair is the sources' average, without their margins</span>}>
      <div class="table-scroll">
        <table class="table prices compared">
          <thead>
            <tr>
              <th scope="col">Selection</th>
              <th scope="col" class="best">Best</th>
              <th scope="col" class="fair">Fair</th>
              {sources.map((source) => (
                <th scope="col" class="source" key={source.id} data-source={source.id} data-state={source.lead.standing.state}>
                  <a class="clip" title={source.name} href={linkTo(source.lead.quote.market)}>{source.name}</a>
                  <Remark source={source} followed={canonical.source} />
                </th>
              ))}
            </tr>
          </thead>
          <tbody>{canonical.selections.map((selection) => <Outcome key={selection.id} {...{ canonical, selection, sources, compared }} />)}</tbody>
          <tfoot>
            <tr class="muted">
              <th scope="row">Margin</th>
              <td class="best margin">{percent(compared?.best_margin)}</td>
              <td class="fair" />
              {sources.map((source) => <td key={source.id} class="margin">{percent(source.compared?.margin)}</td>)}
            </tr>
          </tfoot>
        </table>
      </div>
      {[...barred].map(([why, group]) => <p key={why} class="footnote warn"><b>{group.map(({ name }) => name).join(", ")}</b> · {why}</p>)}
      {sources.map(({ id, name, lead: { quote } }) => quote.rules && <p key={id} class="footnote"><b>{name}</b> · {quote.rules.map(ruleText).join(" ")}</p>)}
    </Card>
  );
}

function percent(share: string | null | undefined): string {
  return share ? showPercent(share) : "–";
}

interface OutcomeProps {
  readonly canonical: Quote;
  readonly selection: Selection;
  readonly sources: readonly Source[];
  readonly compared: ComparedMarket | undefined;
}

function Outcome({ canonical, selection, sources, compared: market }: OutcomeProps) {
  const compared = market?.selections.find(({ id }) => id === selection.id);
  return (
    <tr data-outcome={selection.id}>
      <th scope="row">{selectionLabel(canonical, selection)}</th>
      <td class="best"><BestPrice compared={compared} /></td>
      <td class="figure fair"><FairPrice compared={compared} /></td>
      {sources.map(({ id, parts }) => {
        const offer = offerOf(parts, selection.id);
        return <td key={id} data-source={id}>{offer && <Price {...offer} place="sources" best={isBest(offer, compared)} />}</td>;
      })}
    </tr>
  );
}
