import { useSignal } from "@preact/signals";
import { Button } from "../shared/controls.js";
import { Dialog } from "../shared/dialog.js";
import { token } from "../shared/token.js";
import { locked, operator } from "./api.js";
import { NameField } from "./commands.js";
import { Glyph } from "./glyph.js";
import { isStoppedByOperator, lastOverview, shards } from "./service.js";
import { StopAll } from "./stops.js";

function Account({ onClose }: { readonly onClose: () => void }) {
  const signOut = () => {
    token.value = "";
    locked.value = true;
  };
  return (
    <Dialog title="Who is at this console?" onClose={onClose}>
      <form onSubmit={(event) => { event.preventDefault(); onClose(); }}>
        <p class="muted">This browser remembers the name, and gives it with each command.</p>
        <NameField />
        <footer>
          {token.value && <Button id="sign-out" onClick={signOut}>Sign out</Button>}
          <Button kind="primary" type="submit">Done</Button>
        </footer>
      </form>
    </Dialog>
  );
}

/** The stop is offered even while the service is silent: a command may get through where a question did not. */
export function Tools() {
  const asking = useSignal<"stop" | "name" | undefined>(undefined);
  const close = () => (asking.value = undefined);
  const board = lastOverview.value?.demo?.board;
  const stopped = shards.value.length > 0 && shards.value.every(isStoppedByOperator);
  const name = operator.value.trim();
  return (
    <>
      {board && <a class="button button-quiet tool" href={board} target="_blank" aria-label="Open the board"><Glyph name="away" /><span>Board</span></a>}
      <button type="button" class="button button-quiet tool" id="account" aria-label={name || "Your name"} onClick={() => (asking.value = "name")}>
        <Glyph name="person" /><span class="clip">{name || "Your name"}</span>
      </button>
      <span class="grave">
        <Button id="stop" kind={stopped ? "danger" : "primary"} onClick={() => (stopped ? (location.hash = "holds") : (asking.value = "stop"))}>
          <Glyph name="stop" />{stopped ? "Betting is stopped" : "Stop all betting"}
        </Button>
      </span>
      {asking.value === "stop" && <StopAll onClose={close} />}
      {asking.value === "name" && <Account onClose={close} />}
    </>
  );
}
