import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, Segmented } from "../shared/controls.js";
import { Notice } from "../shared/panels.js";
import { post, Refusal } from "./api.js";
import { announce, Confirm, type Fields, ReasonField } from "./commands.js";
import { describeCoverage, fetchCoverage, nameOf, scopeQuery } from "./coverage.js";
import { Parts, Picker } from "./picker.js";
import { usePoll } from "./poll.js";
import type { Coverage, Hold, HoldReceipt, Scope } from "./replies.js";
import { lastOverview } from "./service.js";
import { stopAll } from "./stops.js";
import { count, moment, scopeKind, sentence } from "./words.js";

interface Closing {
  readonly onClose: () => void;
}

async function place(scope: Scope, reason: string): Promise<void> {
  const { markets, still_open: stillOpen } = await post<HoldReceipt>("hold", { ...scope, reason });
  const name = nameOf(scope, scope.feed ? undefined : await fetchCoverage(scope).catch(() => undefined));
  if (markets === 0) announce(`The hold on ${name} covers no market now. Check the ID: betting may still be open.`, "warn");
  else if (stillOpen) announce(`The hold on ${name} is in force, but the same bets are still open at ${stillOpen.join(", ")}.`, "warn");
  else announce(`The hold on ${name} is in force.`);
}

interface PreviewProps {
  readonly scope: Scope;
  readonly onChange: (scope: Scope | undefined) => void;
}

/** What a hold would cover. Give it the scope as its key. */
function Preview({ scope, onChange }: PreviewProps) {
  const poll = usePoll(() => fetchCoverage(scope), 3000);
  const coverage = poll.value.value;
  const failure = poll.failure.value;
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current?.focus(), []);
  return (
    <div class="preview" id="preview" ref={box} tabIndex={-1}>
      <header>
        <p><small class="muted">The {scopeKind(scope)}</small><strong>{coverage?.name ?? scope.market ?? scope.event}</strong></p>
        <Button small name="change" onClick={() => onChange(undefined)}>Change</Button>
      </header>
      {failure && <Notice tone="bad" icon="alert">What it covers is not known. {sentence(failure.message)}</Notice>}
      {coverage && <Covered coverage={coverage} onChange={onChange} />}
    </div>
  );
}

function Covered({ coverage, onChange }: { readonly coverage: Coverage; readonly onChange: (scope: Scope) => void }) {
  const { markets, parts, still_open: stillOpen, wider } = coverage;
  if (markets === 0) return <Notice tone="warn" icon="alert">It covers nothing now. It would cover a market that comes later under this ID.</Notice>;
  return (
    <>
      <p class="muted">It covers {describeCoverage(coverage)}.</p>
      {parts && <Parts parts={parts} all={coverage.event ? "All of its markets" : "All of its selections"} onPick={onChange} />}
      {stillOpen && wider && (
        <>
          <Notice tone="warn" icon="alert">The same bets stay open at {stillOpen.join(", ")}.</Notice>
          <Button name="widen" onClick={() => onChange(wider)}>Cover every provider</Button>
        </>
      )}
    </>
  );
}

function FeedField({ initial }: { readonly initial?: string }) {
  const feeds = lastOverview.value?.feeds ?? [];
  const chosen = useSignal(initial ?? feeds[0]?.name);
  const feed = feeds.find(({ name }) => name === chosen.value);
  return (
    <label class="field">
      Feed
      <select class="input" name="feed" value={chosen.value} onChange={(event) => (chosen.value = event.currentTarget.value)}>
        {feeds.map(({ name }) => <option key={name} value={name}>{name}</option>)}
      </select>
      {feed && <small>It covers {count(feed.open + feed.suspended, "market")}. Other feeds stay open, and canonical markets fail over to them.</small>}
    </label>
  );
}

const KINDS = [["named", "Event or market"], ["feed", "Feed"], ["everything", "Everything"]] as const;

export function PlaceHold({ feed, onClose }: Closing & { readonly feed?: string }) {
  const kind = useSignal<(typeof KINDS)[number][0]>(feed ? "feed" : "named");
  const picked = useSignal<Scope | undefined>(undefined);
  const pick = (scope: Scope | undefined) => (picked.value = scope);
  const everything = kind.value === "everything";
  const command = (fields: Fields) => {
    if (everything) return stopAll(fields("reason"));
    const scope = kind.value === "feed" ? { feed: fields("feed") } : picked.value;
    if (!scope) throw new Refusal(400, "choose one of the matches first");
    return place(scope, fields("reason"));
  };
  return (
    <Confirm title="Place a hold" verb={everything ? "Stop all betting" : "Place the hold"} grave={everything} command={command} onClose={onClose}>
      <div><Segmented label="Scope" value={kind.value} options={KINDS} onChange={(chosen) => (kind.value = chosen)} /></div>
      {kind.value === "named" && (picked.value ? <Preview key={scopeQuery(picked.value)} scope={picked.value} onChange={pick} /> : <Picker label="Find it" onPick={pick} />)}
      {kind.value === "feed" && <FeedField initial={feed} />}
      {everything && <p class="muted">This stops all betting, on every shard.</p>}
      <ReasonField hint="For whoever finds the hold later" />
    </Confirm>
  );
}

export function Release({ hold, onClose }: Closing & { readonly hold: Hold }) {
  const name = nameOf(hold);
  const command = async (fields: Fields) => {
    const { remaining = [] } = await post<HoldReceipt>("release", { id: hold.id, reason: fields("reason") });
    const news = `The hold on ${name} is released.`;
    if (remaining.length === 0) announce(news);
    else announce(`${news} Some of its markets are still under ${count(remaining.length, "other hold")}.`, "warn");
  };
  return (
    <Confirm title={`Release the hold on ${name}?`} verb="Release" command={command} onClose={onClose}>
      <blockquote><p>{hold.reason}</p><p class="muted">{hold.by}, {moment(hold.time)}</p></blockquote>
      <p class="muted">Betting resumes at once where nothing else suspends it.</p>
      <ReasonField hint="Why it is safe again" />
    </Confirm>
  );
}
