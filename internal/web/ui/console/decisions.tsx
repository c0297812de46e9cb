import { useSignal } from "@preact/signals";
import { Button } from "../shared/controls.js";
import { Card, Empty, Table } from "../shared/panels.js";
import { post } from "./api.js";
import { Confirm, useCommand } from "./commands.js";
import { Finder, More, PAGE } from "./parts.js";
import type { Decision, Review, Spelling } from "./replies.js";

export const RULINGS: Record<Decision["ruling"], string> = {
  same: "Accepted: one event", swapped: "Accepted: one event, sides swapped", different: "Rejected: two events",
};

interface Changing {
  readonly onChange: () => Promise<void>;
}

export function Decisions({ review, onChange }: Changing & { readonly review: Review }) {
  const most = useSignal(PAGE);
  const search = useSignal("");
  const undoing = useSignal<string | undefined>(undefined);
  const names = new Map(review.sources.map(({ key, name, home, away }) => [key, home && away ? `${home} v ${away}` : name]));
  const named = (key: string) => <><strong>{names.get(key)}</strong> <code class="muted">{key}</code></>;
  const rows = [
    ...review.decisions.map(({ source, target, ruling }) => ({ source, target, outcome: RULINGS[ruling] })),
    ...review.markets.map(({ source, target }) => ({ source, target, outcome: "Joined: one market" })),
  ].filter(({ source, target }) => [source, target, names.get(source), names.get(target)].join(" ").toLowerCase().includes(search.value.trim().toLowerCase()));
  const source = undoing.value;
  return (
    <Card title="Past decisions" id="decisions" tools={<Finder label="Search the decisions" search={search} />}>
      {rows.length === 0 ? <Empty icon="clock" title={search.value ? "No decision fits the search" : "No decision is in force"} /> : (
        <div class="list">
          <Table label="Past decisions" rows={rows.slice(0, most.value)} keyOf={(row) => `${row.source} ${row.target}`} columns={[
            { title: "Source", cell: (row) => named(row.source) },
            { title: "Target", cell: (row) => named(row.target) },
            { title: "Decision", cell: (row) => row.outcome },
            { title: "Action", figure: true, cell: (row) => <Button small name="undo" onClick={() => (undoing.value = row.source)}>Undo</Button> },
          ]} />
        </div>
      )}
      <More shown={most} total={rows.length} />
      {source !== undefined && (
        <Confirm title={`Undo the decisions on ${names.get(source) ?? source}?`} verb="Undo" onClose={() => (undoing.value = undefined)} command={() => post("map/undo", { source }).then(onChange)}>
          <p class="muted">This takes back every decision on <code>{source}</code>, with the spellings that they taught. It is then judged afresh.</p>
        </Confirm>
      )}
    </Card>
  );
}

export function Spellings({ spellings, onChange }: Changing & { readonly spellings: readonly Spelling[] }) {
  const most = useSignal(PAGE);
  const [busy, run] = useCommand();
  const forget = (spelling: string) => run(() => post("map/forget", { spelling }).then(onChange));
  return (
    <Card title="Remembered spellings" id="spellings">
      <div class="list">
        <Table label="Remembered spellings" rows={spellings.slice(0, most.value)} keyOf={(row) => `${row.sport}/${row.spelling}`} columns={[
          { title: "Spelling", cell: (row) => <><strong>{row.spelling}</strong> is {row.name}</> },
          { title: "Sport", cell: (row) => row.sport.replaceAll("_", " ") },
          { title: "Action", figure: true, cell: (row) => <Button small name="forget" aria-disabled={busy} onClick={() => forget(row.spelling)}>Forget</Button> },
        ]} />
      </div>
      <More shown={most} total={spellings.length} />
    </Card>
  );
}
