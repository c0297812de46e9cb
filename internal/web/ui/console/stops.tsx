import { useSignal } from "@preact/signals";
import { Badge, Button } from "../shared/controls.js";
import { Card, Table } from "../shared/panels.js";
import { post, Refusal } from "./api.js";
import { announce, Confirm, ReasonField } from "./commands.js";
import type { HoldReceipt, ShardStops } from "./replies.js";
import { isStopped, isStoppedByOperator, shards } from "./service.js";
import { moment, shardName } from "./words.js";

function mustBeConfirmed({ unconfirmed = [] }: HoldReceipt, otherwise: string): void {
  if (unconfirmed.length === 0) return;
  throw new Refusal(503, `${otherwise} ${unconfirmed.map(({ shard, cause }) => `${shardName(shard)} did not confirm: ${cause}.`).join(" ")}`);
}

/** A shard that has this operator's stop already makes no second hold of it. */
export async function stopAll(reason: string, only?: readonly string[]): Promise<void> {
  mustBeConfirmed(await post<HoldReceipt>("hold", { everything: true, reason, shards: only }), "Betting may still be open.");
  announce(only ? `Betting is stopped on ${only.join(", ")}.` : "All betting is stopped.");
}

/** The shards that lack an operator's stop, or undefined if they cannot all be named. */
function unstopped(): string[] | undefined {
  const rest = shards.peek().filter((shard) => !isStoppedByOperator(shard)).map(({ shard }) => shard);
  return rest.length === 0 || rest.includes("*") ? undefined : rest;
}

/** With `rest`, it finishes a stop that some shards missed. */
export function StopAll({ rest, onClose }: { readonly rest?: boolean; readonly onClose: () => void }) {
  const earlier = shards.peek().find(isStoppedByOperator)?.holds.at(-1);
  return (
    <Confirm title="Stop all betting?" verb="Stop all betting" grave onClose={onClose} command={(fields) => stopAll(fields("reason"), rest ? unstopped() : undefined)}>
      <p class="muted">Every market is suspended and every check is refused, until somebody releases the hold. A restart does not lift it.</p>
      <ReasonField hint="For whoever finds the hold later" initial={earlier?.reason} />
    </Confirm>
  );
}

export function ReleaseAll({ onClose }: { readonly onClose: () => void }) {
  const release = async (reason: string) => {
    mustBeConfirmed(await post<HoldReceipt>("release", { everything: true, all: true, reason }), "Betting may still be stopped.");
    announce("The hold on everything is released, on every shard.");
  };
  return (
    <Confirm title="Release the hold on everything?" verb="Release everywhere" onClose={onClose} command={(fields) => release(fields("reason"))}>
      {shards.value.flatMap(({ shard, holds }) => holds.map((hold) => (
        <blockquote key={`${shard}/${hold.id}`}><p>{hold.reason}</p><p class="muted">{shardName(shard)} · {hold.by}, {moment(hold.time)}</p></blockquote>
      )))}
      <p class="muted">Betting resumes at once on every shard, where nothing else suspends it. Narrower holds stay.</p>
      <ReasonField hint="Why it is safe again" />
    </Confirm>
  );
}

function State({ shard }: { readonly shard: ShardStops }) {
  if (shard.unknown) return <Badge tone="warn" dot>Not known</Badge>;
  return isStopped(shard) ? <Badge tone="bad" dot>Stopped</Badge> : <Badge tone="good" dot>Taking bets</Badge>;
}

/** Each shard's own word, for as long as any is stopped or silent. A lone writer has its list of holds for that. */
export function Shards({ always }: { readonly always?: boolean }) {
  const asking = useSignal<"stop" | "release" | undefined>(undefined);
  const close = () => (asking.value = undefined);
  const all = shards.value;
  const stopped = all.filter(isStopped).length;
  const shown = always ? all.length > 0 : all.length > 1 && all.some((shard) => isStopped(shard) || shard.unknown);
  const tools = stopped > 0 && (
    <>
      <Button small id="release-all" onClick={() => (asking.value = "release")}>Release everywhere</Button>
      {stopped < all.length && <span class="grave"><Button small kind="primary" id="stop-rest" onClick={() => (asking.value = "stop")}>Stop the rest</Button></span>}
    </>
  );
  return (
    <>
      {shown && (
        <Card title="Shards" id="shards" tools={tools}>
          <div class="list">
            <Table label="Whether each shard is stopped" rows={all} keyOf={({ shard }) => shard} columns={[
              { title: "Shard", cell: ({ shard }) => <strong>{shard === "*" ? "Others" : shard}</strong> },
              { title: "Betting", cell: (shard) => <State shard={shard} /> },
              { title: "Why", cell: ({ holds, unknown }) => unknown ?? holds.map(({ by, reason }) => `${by}: “${reason}”`).join(", ") },
            ]} />
          </div>
        </Card>
      )}
      {asking.value === "stop" && <StopAll rest onClose={close} />}
      {asking.value === "release" && <ReleaseAll onClose={close} />}
    </>
  );
}
