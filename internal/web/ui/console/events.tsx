import type { Tone } from "../shared/controls.js";
import { Card, Empty } from "../shared/panels.js";
import { get } from "./api.js";
import { Loaded, When } from "./parts.js";
import { usePoll } from "./poll.js";
import type { FeedEvent } from "./replies.js";
import { capital, figure, moment } from "./words.js";

const KINDS: Partial<Record<string, readonly [label: string, tone: Tone]>> = {
  gap: ["Gap", "warn"],
  silent: ["Went silent", "warn"],
  late: ["Running late", "warn"],
  backlog: ["Writer behind", "warn"],
  held: ["Awaits handoff", "warn"],
  fenced: ["Old epoch dropped", "warn"],
  foreign: ["Other provider dropped", "warn"],
  failover: ["Failover", "accent"],
  new_epoch: ["New epoch", "accent"],
  snapshot: ["Snapshot received", "good"],
  link_up: ["Link opened", "neutral"],
  link_down: ["Link lost", "bad"],
  drift: ["Drift", "bad"],
  disputed: ["Result disputed", "bad"],
  mismatch: ["Checksum mismatch", "bad"],
  unreadable: ["Unreadable message", "bad"],
  invalid: ["Invalid value", "bad"],
};

function Line({ event }: { readonly event: FeedEvent }) {
  const [label, tone] = KINDS[event.kind] ?? [capital(event.kind), "neutral"];
  return (
    <li class={tone} data-kind={event.kind} data-feed={event.feed}>
      <i class="dot" />
      <p class="clip"><strong>{label}</strong> <span class="muted">{event.feed}</span></p>
      <When time={event.time} />
      {event.detail && <p class="muted">{capital(event.detail)}</p>}
      {event.count > 1 && <p class="muted">The last of {figure(event.count)} since {moment(event.first_time)}</p>}
    </li>
  );
}

export function Events() {
  const poll = usePoll(() => get<{ events: FeedEvent[] }>("events"), 1000);
  return (
    <Card title="Recent events" id="events">
      <Loaded poll={poll}>
        {({ events }) => events.length === 0 ? <Empty icon="check" title="Nothing has happened">Gaps, failovers and lost links appear here.</Empty> : (
          <ol class="events" tabIndex={0} aria-label="Events, newest first">
            {events.map((event) => <Line key={event.id} event={event} />)}
          </ol>
        )}
      </Loaded>
    </Card>
  );
}
