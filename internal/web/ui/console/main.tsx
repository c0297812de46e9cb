import { mount, Shell } from "../shared/shell.js";
import { computed, effect, signal } from "@preact/signals";
import { Badge } from "../shared/controls.js";
import { Empty } from "../shared/panels.js";
import { token, TokenPrompt } from "../shared/token.js";
import { locked } from "./api.js";
import { AuditView } from "./audit.js";
import { NamePrompt, Toasts } from "./commands.js";
import { coverages, useCoverage } from "./coverage.js";
import { DisputesView } from "./disputes.js";
import { findings } from "./findings.js";
import { Glyph } from "./glyph.js";
import { HoldsView } from "./holds.js";
import { MatchingView } from "./matching.js";
import { OverviewView } from "./overview.js";
import { ReconciliationView } from "./reconciliation.js";
import { ReplayView } from "./replay.js";
import { lastOverview, overview, service } from "./service.js";
import { Shards } from "./stops.js";
import { Tools } from "./topbar.js";
import { Verdict, VerdictLine } from "./verdict.js";
import { capital, figure, moment } from "./words.js";
import "./layout.css";
import "./views.css";

const VIEWS = [
  { name: "overview", glyph: "pulse", View: OverviewView },
  { name: "holds", glyph: "pause", View: HoldsView },
  { name: "matching", glyph: "link", View: MatchingView },
  { name: "disputes", glyph: "scales", View: DisputesView },
  { name: "replay", glyph: "rewind", View: ReplayView },
  { name: "reconciliation", glyph: "compare", View: ReconciliationView },
  { name: "audit", glyph: "list", View: AuditView },
] as const;

const hash = signal(location.hash);
addEventListener("hashchange", () => {
  hash.value = location.hash;
  document.querySelector("main")?.scrollTo(0, 0);
});
const shown = computed(() => VIEWS.find(({ name }) => hash.value === `#${name}`) ?? VIEWS[0]);
const writerless = computed(() => service.value.value?.status !== undefined);

function Navigation() {
  const holds = overview.value?.hold_count ?? 0;
  return (
    <nav class="navigation" aria-label="Views">
      {VIEWS.map(({ name, glyph }) => (
        <a key={name} href={`#${name}`} aria-current={name === shown.value.name ? "page" : undefined}>
          <Glyph name={glyph} />{capital(name)}
          {name === "holds" && holds > 0 && <Badge tone="warn">{figure(holds)}</Badge>}
        </a>
      ))}
      {lastOverview.value && (
        <p class="muted">
          <span class="clip">Shard <strong>{lastOverview.value.shard}</strong></span>
          <span class="figure">Updated {moment(service.answeredAt.value)}</span>
        </p>
      )}
    </nav>
  );
}

function Content() {
  // The verdict names this hold.
  useCoverage(lastOverview.value?.holds.find((hold) => !hold.everything) ?? {});
  if (writerless.value) {
    return (
      <div class="view view-alone">
        <Verdict />
        <Shards always />
        <div class="card"><Empty title="There is no writer here">Feeds, narrower holds, matching, disputes, replay and the audit list are in the console of the shard’s writer.</Empty></div>
      </div>
    );
  }
  const { name, View } = shown.value;
  return (
    <div class="console">
      <Navigation />
      <div class="view">
        {name === "overview" ? <Verdict /> : <VerdictLine />}
        <Shards />
        <View />
      </div>
    </div>
  );
}

function SignIn() {
  const retry = () => {
    service.failure.value = undefined;
    locked.value = false;
  };
  return (
    <TokenPrompt refusal={token.value && "The service did not accept that token."} onSubmit={retry}>
      This service asks for its admin token. It is kept in this tab, until the tab is closed.
    </TokenPrompt>
  );
}

function Console() {
  if (locked.value) return <Shell name="Console"><SignIn /></Shell>;
  return <Shell name="Console" tools={<Tools />}><Content /><NamePrompt /><Toasts /></Shell>;
}

effect(() => (locked.value ? undefined : service.start()));
effect(() => (locked.value ? undefined : coverages.start()));
effect(() => {
  document.title = `${locked.value ? "Sign in" : findings.value[0]?.headline ?? ""} · Oddspine console`;
});
mount(<Console />);
