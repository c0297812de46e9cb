import type { Level, Quote } from "@oddspine/client";
import { useSignal } from "@preact/signals";
import { Badge, Button } from "../shared/controls.js";
import { describeOutcome } from "../shared/outcomes.js";
import { Card, Notice, Table } from "../shared/panels.js";
import { useCommand } from "./commands.js";
import { type CheckRecord, type Findings, type Payload, payloadsBehind } from "./evidence.js";
import { Entry, Facts } from "./parts.js";
import { capital, figure, instant, sentence } from "./words.js";

const MOST_PAYLOAD_CHARACTERS = 200_000;

export function Caveats({ findings: { items, total, caveats } }: { readonly findings: Findings<unknown> }) {
  return (
    <>
      {caveats.map((caveat) => <Notice key={caveat} tone="warn" icon="alert">{sentence(caveat)}</Notice>)}
      {total > items.length && <p class="muted">Of {figure(total)}, the first and the last {items.length - 1} are shown. <code>oddspine replay</code> gives them all.</p>}
    </>
  );
}

export function CheckExhibit({ record: { time, provisional, check, verdict, quotes = [] } }: { readonly record: CheckRecord }) {
  const bets = check.legs ?? [check];
  const outcome = verdict.accepted ? (provisional ? "Passed before its delay" : "Accepted") : "Refused";
  return (
    <Card title={`The check at ${instant(time)}`} tools={<Badge tone={verdict.accepted ? (provisional ? "neutral" : "good") : "bad"} dot>{outcome}</Badge>}>
      {bets.map((bet, i) => {
        const quote = quotes.find((candidate) => candidate?.market === bet.market);
        const { reason, price } = verdict.legs?.[i] ?? verdict;
        return (
          <div class="exhibit" key={bet.market}>
            <Facts facts={[
              ["Bet", `${capital(bet.side ?? check.side ?? "back")} ${quote?.selections.find(({ id }) => id === bet.selection)?.name ?? bet.selection ?? ""}`],
              ["Price asked", bet.price ?? "Any"],
              ["Price on offer", price ?? "None"],
              ["Size asked", bet.size ?? "Any"],
              ["Revision seen", bet.revision ?? 0],
              ["Verdict", capital(describeOutcome(reason))],
            ]} />
            {quote && <QuoteExhibit quote={quote} />}
          </div>
        );
      })}
      {check.meta !== undefined && <div class="exhibit"><Facts facts={[["The caller’s notes", <code>{JSON.stringify(check.meta)}</code>]]} /></div>}
    </Card>
  );
}

function ladder(levels: readonly Level[]): string {
  return levels.slice(0, 3).map(([price, size]) => (size ? `${price} (${size})` : price)).join(", ") || "–";
}

export function QuoteExhibit({ quote }: { readonly quote: Quote }) {
  const payloads = useSignal<Findings<Payload> | undefined>(undefined);
  const failure = useSignal("");
  const [busy, run] = useCommand((why) => (failure.value = why));
  const load = () => run(async () => {
    failure.value = "";
    payloads.value = await payloadsBehind(quote);
  });
  const { market, name, event, status, reasons, feed, bookmaker_name: bookmaker, revision, ingest_time: arrived } = quote;
  return (
    <>
      <Facts facts={[
        ["Market", <span title={market}>{[name || market, event.name].filter(Boolean).join(", ")}</span>],
        ["From", bookmaker ? `${feed} · ${bookmaker}` : feed],
        ["Status", capital(status) + (reasons.length > 0 ? ` (${reasons.join(", ")})` : "")],
        ["Since", instant(arrived)],
        ["Revision", revision],
      ]} />
      <Table label={`Prices of ${market}`} rows={quote.selections} keyOf={({ id }) => id} columns={[
        { title: "Selection", cell: (selection) => selection.name || selection.id },
        { title: "Status", cell: (selection) => capital(selection.status) },
        { title: "Back", figure: true, cell: (selection) => ladder(selection.back) },
        { title: "Lay", figure: true, cell: (selection) => ladder(selection.lay) },
      ]} />
      {failure.value && <Notice tone="bad" icon="alert">{failure.value}</Notice>}
      {payloads.value
        ? <Payloads findings={payloads.value} />
        : <div><Button name="payloads" aria-disabled={busy} onClick={load}>{busy ? "Replaying…" : "Show the raw payloads"}</Button></div>}
    </>
  );
}

function Payloads({ findings }: { readonly findings: Findings<Payload> }) {
  const newest = findings.items.findLast((payload) => payload.data ?? payload.data_base64);
  return (
    <>
      <Caveats findings={findings} />
      <div class="payloads">
        {findings.items.map((payload) => {
          const text = payload.data ?? payload.data_base64 ?? "This input has no payload.";
          return (
            <Entry key={payload.position} tone="neutral" outcome={capital(payload.role)} title={`${capital(payload.kind)} ${payload.feed ?? ""}`} aside={instant(payload.time)} open={payload === newest}>
              <pre tabIndex={0}>{text.slice(0, MOST_PAYLOAD_CHARACTERS)}</pre>
              {text.length > MOST_PAYLOAD_CHARACTERS && <p class="muted">It is cut short. <code>oddspine replay --revision {payload.position} --raw</code> gives it whole.</p>}
            </Entry>
          );
        })}
      </div>
    </>
  );
}
