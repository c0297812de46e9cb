import { useSignal } from "@preact/signals";
import { Button, Segmented } from "../shared/controls.js";
import { Card, Empty, Notice } from "../shared/panels.js";
import { Refusal } from "./api.js";
import { type Fields, fieldsOf, useCommand } from "./commands.js";
import { useCoverage } from "./coverage.js";
import { type CheckRecord, checksWith, type Findings, type PastQuote, quoteAt } from "./evidence.js";
import { Caveats, CheckExhibit, QuoteExhibit } from "./exhibits.js";
import { Heading } from "./parts.js";
import { Parts, Picker } from "./picker.js";
import type { Scope } from "./replies.js";

const WAYS = [["ref", "By a bet’s ref"], ["time", "By market and time"]] as const;

const UNUSABLE: Partial<Record<string, string>> = {
  not_running: "the service was not running", not_open: "the market was not open", expired: "its feed had shown no sign of life in time",
};

type Answer = { readonly checks: Findings<CheckRecord> } | { readonly quotes: Findings<PastQuote> } | { readonly failure: string };

/** Now in the browser's zone, as a datetime-local field writes it. */
function localNow(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

function MarketField({ scope, onChange }: { readonly scope: Scope | undefined; readonly onChange: (scope: Scope | undefined) => void }) {
  const coverage = useCoverage({ market: scope?.market, event: scope?.event });
  if (!scope) return <Picker label="Market" onPick={onChange} />;
  return (
    <div class="preview">
      <header>
        <p><strong>{coverage?.name ?? scope.market ?? scope.event}</strong></p>
        <Button small name="change" onClick={() => onChange(undefined)}>Change</Button>
      </header>
      {scope.event && coverage && (coverage.parts
        ? <Parts parts={coverage.parts} all="Choose one of its markets" onPick={onChange} />
        : <p class="muted">All of its markets have closed. Search for the event together with a market’s name, or give the market’s ID.</p>)}
    </div>
  );
}

function Result({ answer }: { readonly answer: Answer }) {
  if ("failure" in answer) return <Notice tone="bad" icon="alert">{answer.failure}</Notice>;
  const findings = "checks" in answer ? answer.checks : answer.quotes;
  return (
    <>
      <Caveats findings={findings} />
      {findings.total === 0 && <div class="card"><Empty icon="search" title="This shard has no record of that">In a cluster, ask the shard that has the market’s feed.</Empty></div>}
      {"checks" in answer ? answer.checks.items.map((record) => <CheckExhibit key={record.position} record={record} />) : answer.quotes.items.map((quote) => (
        <Card key={`${quote.market} ${quote.revision}`} title="The quote at that time">
          <div class="exhibit">
            {quote.usable
              ? <Notice tone="good" icon="check"><strong>It could be bet on.</strong></Notice>
              : <Notice tone="warn" icon="lock"><strong>It could not be bet on:</strong> {UNUSABLE[quote.why ?? ""] ?? quote.why}.</Notice>}
            <QuoteExhibit quote={quote} />
          </div>
        </Card>
      ))}
    </>
  );
}

export function DisputesView() {
  const way = useSignal<(typeof WAYS)[number][0]>("ref");
  const scope = useSignal<Scope | undefined>(undefined);
  const answer = useSignal<Answer | undefined>(undefined);
  const opened = useSignal(localNow());
  const [busy, run] = useCommand((failure) => (answer.value = { failure }));
  const lookUp = (fields: Fields) => run(async () => {
    answer.value = undefined;
    if (way.value === "ref") {
      answer.value = { checks: await checksWith(fields("ref")) };
      return;
    }
    if (!scope.value?.market) throw new Refusal(400, "choose a market first");
    answer.value = { quotes: await quoteAt(scope.value.market, new Date(fields("at")).toISOString()) };
  });
  return (
    <>
      <Heading title="Disputes">What was offered, what the writer said, and what the provider had sent. Each look-up goes on the audit list.</Heading>
      <Card title="Look up" id="dispute" tools={<Segmented label="How to look it up" value={way.value} options={WAYS} onChange={(chosen) => (way.value = chosen)} />}>
        <form class="dispute-form" onSubmit={(event) => { event.preventDefault(); lookUp(fieldsOf(event.currentTarget)); }}>
          {way.value === "ref"
            ? <label class="field">The ref that was sent with the check<input class="input" name="ref" required maxLength={128} autocomplete="off" autocapitalize="none" /></label>
            : (
              <>
                <MarketField scope={scope.value} onChange={(chosen) => (scope.value = chosen)} />
                <label class="field">Time, in this browser’s zone<input class="input" name="at" type="datetime-local" step="0.001" required defaultValue={opened.value} /></label>
              </>
            )}
          <div><Button kind="primary" type="submit" id="look-up" aria-disabled={busy}>{busy ? "Replaying…" : "Look up"}</Button></div>
        </form>
      </Card>
      <div class="evidence" id="evidence" aria-live="polite">{answer.value && <Result answer={answer.value} />}</div>
    </>
  );
}
