import { useSignal } from "@preact/signals";
import { Button, type Tone } from "../shared/controls.js";
import { Card, Empty, Notice, Table } from "../shared/panels.js";
import { get, post } from "./api.js";
import { Confirm, useCommand } from "./commands.js";
import { Entry, Heading, Loaded, When } from "./parts.js";
import { usePoll } from "./poll.js";
import type { GatewayResult, Outcome, Run } from "./replies.js";
import { capital, count, duration, sentence } from "./words.js";

const TONES: Record<Outcome, Tone> = { agreed: "good", differed: "bad", failed: "warn" };
/** A run downloads every market from each gateway. */
const RUN_TIMEOUT_MS = 600_000;

function finding({ problem, comparison }: GatewayResult): string {
  if (!comparison) return `was not compared. ${sentence(problem ?? "no cause was given")}`;
  const { total, gateway: { markets, active_selections: selections } } = comparison;
  const serves = `${count(markets, "market")}, counting canonical and closed ones, with ${count(selections, "active selection")}`;
  return total === 0 ? `agrees: ${serves}.` : `has ${count(total, "difference")}. It serves ${serves}.`;
}

function Gateway({ result }: { readonly result: GatewayResult }) {
  const { url, comparison, after_fix: after } = result;
  const rows = comparison?.differences ?? [];
  return (
    <>
      <p><code>{url}</code> {finding(result)}{rows.length < (comparison?.total ?? 0) && ` The first ${rows.length} differences are listed.`}</p>
      {rows.length > 0 && (
        <Table label={`Differences of ${url}`} rows={rows} keyOf={(row) => String(rows.indexOf(row))} columns={[
          { title: "Market", cell: (row) => <code>{row.market}</code> },
          { title: "Selection", cell: (row) => <code>{row.selection ?? "–"}</code> },
          { title: "Field", cell: (row) => <code>{row.field}</code> },
          { title: "Writer", cell: (row) => <code>{row.writer}</code> },
          { title: "Gateway", cell: (row) => <code>{row.gateway}</code> },
        ]} />
      )}
      {after && <Notice tone={TONES[after.outcome]} icon={after.outcome === "agreed" ? "check" : "alert"}>After its reload it {finding(after)}</Notice>}
    </>
  );
}

function summary({ outcome, differences, gateways }: Run): string {
  const all = gateways ?? [];
  if (outcome === "agreed") return `${count(all.length, "gateway")} served the writer’s state`;
  const amiss = all.filter((gateway) => gateway.outcome === outcome);
  if (outcome === "failed") return `${amiss.length} of ${count(all.length, "gateway")} could not be compared`;
  const mended = amiss.every((gateway) => gateway.after_fix?.outcome === "agreed");
  return `${count(differences, "difference")} on ${count(amiss.length, "gateway")}${mended ? ", since mended" : ""}`;
}

function RunEntry({ run, newest }: { readonly run: Run; readonly newest: boolean }) {
  const aside = <>{run.by} · <When time={run.time} /> · {duration(run.duration_ms)}</>;
  return (
    <Entry tone={TONES[run.outcome]} outcome={capital(run.outcome)} title={summary(run)} aside={aside} open={newest}>
      {run.gateways?.map((result) => <Gateway result={result} />)}
      {run.position > 0 && <p class="muted">Cut at position <code>{run.position}</code></p>}
    </Entry>
  );
}

export function ReconciliationView() {
  const poll = usePoll(() => get<{ reconciliations: Run[] }>("reconciliations"), 2000);
  const [busy, run] = useCommand();
  const fixing = useSignal(false);
  const reconcile = (fix: boolean) => run(() => post("reconciliations", { fix }, RUN_TIMEOUT_MS).then(() => poll.refresh()));
  const tools = (
    <>
      <Button id="fix" aria-disabled={busy} onClick={() => (fixing.value = !busy)}>Run and fix</Button>
      <Button id="reconcile" kind="primary" aria-disabled={busy} onClick={() => reconcile(false)}>{busy ? "Comparing…" : "Run now"}</Button>
    </>
  );
  return (
    <>
      <Heading title="Reconciliation" tools={tools}>Each run compares what the gateways serve with what the writer holds, at one position in the log.</Heading>
      <Card title="Recent runs" id="runs">
        <Loaded poll={poll}>
          {({ reconciliations: runs }) => runs.length === 0 ? <Empty icon="clock" title="No run has ended since the start">The last 50 are listed here.</Empty> :
            runs.map((past, i) => <RunEntry key={`${past.time}/${past.position}`} run={past} newest={i === 0} />)}
        </Loaded>
      </Card>
      {fixing.value && (
        // The dialog closes at once: a long run must not stand between an operator and a hold.
        <Confirm title="Run and fix?" verb="Run and fix" command={() => reconcile(true)} onClose={() => (fixing.value = false)}>
          <p class="muted">A gateway that differs loads the writer’s state afresh, and is compared again. If that takes more than 3 seconds, its prices expire meanwhile.</p>
        </Confirm>
      )}
    </>
  );
}
