import { useSignal } from "@preact/signals";
import { Badge, Button } from "../shared/controls.js";
import { Card, Empty, Table } from "../shared/panels.js";
import { get } from "./api.js";
import { coverageOf, describeCoverage, nameOf, useCoverage } from "./coverage.js";
import { PlaceHold, Release } from "./hold-forms.js";
import { Finder, Heading, Loaded, When } from "./parts.js";
import { usePoll } from "./poll.js";
import type { Hold } from "./replies.js";
import { shards } from "./service.js";
import { ReleaseAll } from "./stops.js";
import { capital, figure, scopeName } from "./words.js";

const MOST_ROWS = 100;

function Covers({ hold }: { readonly hold: Hold }) {
  const coverage = useCoverage(hold);
  if (hold.everything) return <Badge tone="bad" dot>Everything</Badge>;
  return (
    <div class="covers">
      <strong>{capital(nameOf(hold))}</strong>
      {coverage?.name && <code class="muted">{scopeName(hold)}</code>}
      {coverage && (coverage.markets > 0 ? <small class="muted">{describeCoverage(coverage)}</small> : <Badge tone="warn" dot>Covers nothing</Badge>)}
      {coverage?.still_open && <small class="warn">Still open at {coverage.still_open.join(", ")}</small>}
    </div>
  );
}

function HoldTable({ holds, onRelease }: { readonly holds: readonly Hold[]; readonly onRelease: (hold: Hold) => void }) {
  return (
    <div class="list holds">
      <Table label="Holds in force" rows={holds} keyOf={(hold) => hold.id} columns={[
        { title: "Scope", cell: (hold) => <Covers hold={hold} /> },
        { title: "Reason", cell: (hold) => hold.reason },
        { title: "Placed by", cell: (hold) => hold.by },
        { title: "Since", cell: (hold) => <When time={hold.time} /> },
        { title: "Action", figure: true, cell: (hold) => <Button small name="release" aria-label={`Release ${nameOf(hold)}`} onClick={() => onRelease(hold)}>Release</Button> },
      ]} />
    </div>
  );
}

/** Those on everything come first, and then the newest. */
function matching(holds: readonly Hold[], search: string): Hold[] {
  const sought = search.trim().toLowerCase();
  return holds.filter((hold) => `${scopeName(hold)} ${coverageOf(hold)?.name ?? ""} ${hold.reason} ${hold.by} ${hold.id}`.toLowerCase().includes(sought))
    .sort((a, b) => Number(b.everything ?? false) - Number(a.everything ?? false) || b.time - a.time);
}

export function HoldsView() {
  const poll = usePoll(() => get<{ holds: Hold[] }>("holds"), 1000);
  const [placing, search] = [useSignal(false), useSignal("")];
  const releasing = useSignal<Hold | undefined>(undefined);
  const close = () => {
    placing.value = false;
    releasing.value = undefined;
    void poll.refresh();
  };
  const found = matching(poll.value.value?.holds ?? [], search.value);
  return (
    <>
      <Heading title="Holds" tools={<Button kind="primary" id="place" onClick={() => (placing.value = true)}>Place a hold</Button>}>
        A hold stops betting until it is released. No snapshot, failover or restart lifts it.
      </Heading>
      <Card title="In force" id="holds" tools={<Finder label="Search the holds" search={search} />}>
        <Loaded poll={poll}>
          {({ holds }) => {
            if (holds.length === 0) return <Empty icon="check" title="No hold is in force">Place one on a selection, a market, an event, a feed or everything.</Empty>;
            if (found.length === 0) return <Empty icon="search" title="No hold fits the search" />;
            return <HoldTable holds={found.slice(0, MOST_ROWS)} onRelease={(hold) => (releasing.value = hold)} />;
          }}
        </Loaded>
        {found.length > MOST_ROWS && <p class="pager muted">{MOST_ROWS} of {figure(found.length)} are listed. Search to find the others.</p>}
      </Card>
      {placing.value && <PlaceHold onClose={close} />}
      {releasing.value && (releasing.value.everything && shards.peek().length > 1 ? <ReleaseAll onClose={close} /> : <Release hold={releasing.value} onClose={close} />)}
    </>
  );
}
