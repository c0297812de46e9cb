import "./app.css";
import { Refusal } from "@oddspine/client";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Badge, Button, Segmented, Select } from "../shared/controls.js";
import { Dialog } from "../shared/dialog.js";
import { Icon } from "../shared/icon.js";
import { Failure, Notice } from "../shared/panels.js";
import { Shell } from "../shared/shell.js";
import { token, TokenPrompt } from "../shared/token.js";
import { slip } from "./bets.js";
import { focusList, List } from "./list.js";
import { Market } from "./market.js";
import { chosenFormat, format, FORMATS } from "./odds.js";
import { Opportunities } from "./opportunities.js";
import { closeSlip, linkTo, narrow, onePane, openSlip, shownMarket, slipDocked, slipOpen, view, VIEWS } from "./route.js";
import { Screen } from "./screen.js";
import { replay, session, startOver } from "./session.js";
import { Slip } from "./slip.js";

const PANES = { markets: List, odds: Screen, opportunities: Opportunities };

export function App() {
  const ended = session.value.live.state.value === "closed";
  return <Shell name="Board" tools={<Tools ended={ended} />} banner={<Banners />}>{ended ? <Refused /> : <Panes />}</Shell>;
}

function Tools({ ended }: { readonly ended: boolean }) {
  const Formats = narrow.value ? Select : Segmented;
  const signOut = () => {
    token.value = "";
    startOver();
  };
  return (
    <>
      <Connection />
      {!ended && <Formats id="format" label="Price format" value={format.value} options={FORMATS} onChange={(name) => (chosenFormat.value = name)} />}
      {!ended && !slipDocked.value && (
        <Button id="open-slip" aria-haspopup="dialog" onClick={openSlip}>Slip<LegCount /></Button>
      )}
      {!ended && token.value && <Button kind="icon" id="sign-out" aria-label="Sign out" title="Sign out" onClick={signOut}><Icon name="leave" /></Button>}
    </>
  );
}

function LegCount() {
  const { length } = slip.value.legs;
  return length > 0 ? <Badge tone="accent">{length}</Badge> : null;
}

const CONNECTIONS = {
  connecting: ["neutral", "Connecting"], live: ["good", "Live"], reconnecting: ["bad", "Offline"], closed: ["neutral", "Offline"], replay: ["accent", "Replay"],
  recorded: ["accent", "Recording"], mixed: ["accent", "Partly recorded"],
} as const;

/** What a connection that is up delivers. */
function delivered(): keyof typeof CONNECTIONS {
  const { recorded = [], feeds = [] } = session.value.catalogue.shelf.value ?? {};
  if (replay.value) return "replay";
  if (recorded.length === 0) return "live";
  return recorded.length < feeds.length ? "mixed" : "recorded";
}

function Connection() {
  const state = session.value.live.state.value;
  const [tone, label] = CONNECTIONS[state === "live" ? delivered() : state];
  return <span id="connection" role="status" data-state={state}><Badge tone={tone} dot>{label}</Badge></span>;
}

function Banners() {
  const { state, error } = session.value.live;
  const recorded = session.value.catalogue.shelf.value?.recorded ?? [];
  return (
    <>
      {replay.value && <Notice tone="accent" icon="clock"><strong>This is a replay.</strong> These prices are from the past, and none can be bet on.</Notice>}
      {!replay.value && recorded.length > 0 && (
        <Notice tone="accent" icon="clock"><strong>Recorded, not live: {recorded.join(", ")}.</strong> These prices are from the past.</Notice>
      )}
      {state.value === "reconnecting" && (
        <Notice tone="bad" icon="alert">
          <strong>No connection, so every price has expired.</strong> The board will resume by itself.
          {error.value instanceof Refusal && ` The gateway says: ${error.value.detail}.`}
        </Notice>
      )}
    </>
  );
}

/** The gateway has ended the stream for good. */
function Refused() {
  const error = session.value.live.error.value;
  if (error instanceof Refusal && error.status === 401) {
    return (
      <TokenPrompt refusal={token.value && `The token was refused: ${error.detail}`} onSubmit={startOver}>
        This gateway wants an API key or a JWT. It is kept in this tab only.
      </TokenPrompt>
    );
  }
  return <Failure title="The gateway refused the board" error={error?.message ?? ""} action={<Button onClick={startOver}>Try again</Button>} />;
}

function Panes() {
  const market = shownMarket();
  useShortcuts(onePane.value && market !== "");
  const Pane = PANES[view.value];
  return (
    <div class={onePane.value ? "panes one-pane" : "panes"} data-pane={market ? "market" : "list"}>
      <nav class="views" aria-label="Views">
        {VIEWS.map(([name, label]) => <a key={name} id={`view-${name}`} href={linkTo("", name)} aria-current={name === view.value ? "page" : undefined}>{label}</a>)}
      </nav>
      <Pane />
      <Market key={market} id={market} />
      {slipDocked.value
        ? <aside class="dock" aria-label="Bet slip"><h2>Bet slip<LegCount /></h2><Slip /></aside>
        : slipOpen.value && <Dialog title="Bet slip" onClose={closeSlip}><Slip /></Dialog>}
    </div>
  );
}

/** `/` leads to the search, and Escape to the list. If a market covers the list, it makes way first. */
function useShortcuts(listCovered: boolean): void {
  const onceUncovered = useRef<(() => void) | undefined>(undefined);
  useLayoutEffect(() => {
    if (listCovered) onceUncovered.current = focusList;
    else if (onePane.peek()) onceUncovered.current?.();
    const onKeyDown = (event: KeyboardEvent) => {
      if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
      const typing = event.target instanceof HTMLInputElement && event.target.type !== "radio";
      if (event.key !== "Escape" && (event.key !== "/" || typing)) return;
      event.preventDefault();
      onceUncovered.current = event.key === "/" ? focusSearch : focusList;
      if (listCovered) location.hash = linkTo("");
      else onceUncovered.current();
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [listCovered]);
}

function focusSearch(): void {
  const input = document.querySelector<HTMLInputElement>("#search");
  input?.focus();
  input?.select();
}
