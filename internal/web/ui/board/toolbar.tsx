import { Button, Select } from "../shared/controls.js";
import { Icon } from "../shared/icon.js";
import { count, words } from "./names.js";
import { changeFilters, filters, rows } from "./rows.js";
import { session } from "./session.js";

/** What is chosen stays on offer after its last market has gone. */
function choices(all: string, present: readonly string[], chosen: string, name: (value: string) => string) {
  return [...new Set(["", ...present, chosen])].map((value) => [value, value ? name(value) : all] as const);
}

export function Search({ onDone }: { readonly onDone?: () => void }) {
  const { search } = filters.value;
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.isComposing || !["Escape", "Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape" && search) changeFilters({ search: "" });
    else onDone?.();
  };
  return (
    <label class="search">
      <Icon name="search" />
      <input
        class="input" id="search" type="search" placeholder="Teams, players, markets, bookmakers" aria-label="Search" aria-keyshortcuts="/"
        autocomplete="off" spellcheck={false} maxLength={200} value={search}
        onInput={(event) => changeFilters({ search: event.currentTarget.value })} onKeyDown={onKeyDown}
      />
      {!search && <kbd aria-hidden="true">/</kbd>}
    </label>
  );
}

export function Switches() {
  const { inPlay, dead } = filters.value;
  return (
    <>
      <Button id="in-play" aria-pressed={inPlay} onClick={() => changeFilters({ inPlay: !inPlay })}>In play</Button>
      <Button id="dead" aria-pressed={dead} title="Also list the lines that were withdrawn" onClick={() => changeFilters({ dead: !dead })}>Dead lines</Button>
    </>
  );
}

export function Toolbar({ onDone }: { readonly onDone: () => void }) {
  const { sport, feed } = filters.value;
  const { sports = [], feeds = [] } = session.value.catalogue.shelf.value ?? {};
  const markets = rows.value.reduce((sum, row) => sum + Number(!row.heading), 0);
  return (
    <div class="toolbar" role="search">
      <Search onDone={onDone} />
      <Select id="sport" label="Sport" value={sport} options={choices("All sports", sports, sport, words)} onChange={(sport) => changeFilters({ sport })} />
      <Select id="feed" label="Feed" value={feed} options={choices("All feeds", feeds, feed, String)} onChange={(feed) => changeFilters({ feed })} />
      <Switches />
      <span class="tally muted figure" data-markets={markets}>{count(markets, "market")}</span>
    </div>
  );
}
