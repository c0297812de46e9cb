import { useSignal } from "@preact/signals";
import { Badge, Button, type Tone } from "../shared/controls.js";
import { Card, Empty, Table } from "../shared/panels.js";
import { get } from "./api.js";
import { Heading, Loaded, PAGE, When } from "./parts.js";
import { usePoll } from "./poll.js";
import type { Action } from "./replies.js";
import { capital, sentence } from "./words.js";

const TONES: Partial<Record<string, Tone>> = { hold: "warn", release: "good", resync: "accent", handoff: "accent", map: "accent" };

function Actions({ actions }: { readonly actions: readonly Action[] }) {
  return (
    <div class="list audit">
      <Table label="Operators’ actions" rows={actions} keyOf={(row) => String(row.position)} columns={[
        { title: "Time", cell: (row) => <When time={row.time} /> },
        { title: "Action", cell: (row) => <Badge tone={row.refusal ? "neutral" : TONES[row.action]}>{capital(row.action)}</Badge> },
        { title: "What happened", cell: (row) => <>{row.sentence}{row.refusal && <p class="refusal">Refused. {sentence(row.refusal)}</p>}</> },
      ]} />
    </div>
  );
}

export function AuditView() {
  /** The `below` of each page after the first, up to the one shown. */
  const trail = useSignal<readonly number[]>([]);
  const route = `audit?limit=${PAGE}&below=${trail.value.at(-1) ?? 0}`;
  const poll = usePoll(() => get<{ actions: Action[]; next?: number }>(route), 3000, route);
  const next = poll.value.value?.next;
  const first = trail.value.length === 0;
  const pager = (
    <>
      <span class="muted">Page {trail.value.length + 1}</span>
      <Button small id="newer" aria-disabled={first} onClick={() => (trail.value = trail.value.slice(0, -1))}>Newer</Button>
      <Button small id="older" aria-disabled={!next} onClick={() => next && (trail.value = [...trail.value, next])}>Older</Button>
    </>
  );
  return (
    <>
      <Heading title="Audit">Everything that operators have asked for, newest first. Each name is the caller’s own word.</Heading>
      <Card title="Actions" id="audit" tools={pager}>
        <Loaded poll={poll}>
          {({ actions }) => actions.length > 0 ? <Actions actions={actions} /> : <Empty icon="clock" title={first ? "Nobody has asked for anything yet" : "There is nothing older"} />}
        </Loaded>
      </Card>
    </>
  );
}
