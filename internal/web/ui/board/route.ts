import { computed, effect, signal } from "@preact/signals";
import { media } from "../shared/theme.js";
import { rows } from "./rows.js";
import { session } from "./session.js";

/** The style sheets have the same widths. */
export const narrow = media("(width < 900px)");
export const slipDocked = media("(width >= 1280px)");

export const VIEWS = [["markets", "Markets"], ["odds", "Odds screen"], ["opportunities", "Opportunities"]] as const;
export type View = (typeof VIEWS)[number][0];

const address = signal(new URLSearchParams(location.hash.slice(1)));
addEventListener("hashchange", () => (address.value = new URLSearchParams(location.hash.slice(1))));

export const view = computed<View>(() => VIEWS.find(([name]) => name === address.value.get("view"))?.[0] ?? "markets");

/** The market in the address, or "". */
export const selected = computed(() => address.value.get("market") ?? "");

/** Whether a market takes the place of the view, because the two do not fit side by side. */
export const onePane = computed(() => narrow.value || view.value !== "markets");

/** The address of a view, with a market or with "" none. */
export function linkTo(market: string, inView: View = view.peek()): string {
  const parts = [inView !== "markets" && `view=${inView}`, market && `market=${encodeURIComponent(market).replaceAll("%3A", ":")}`];
  return `#${parts.filter(Boolean).join("&")}`;
}

/** Stands in while there is room for a market and none is selected. It stays for as long as it exists. */
const firstMarket = signal("");
effect(() => {
  const first = rows.value[0]?.market ?? "";
  if (!session.value.live.subscription.quotes.has(firstMarket.peek())) firstMarket.value = first;
});

export function shownMarket(): string {
  return selected.value || (onePane.value ? "" : firstMarket.value);
}

/** Where the slip is a dialog, it has an entry in the browser's history, so that Back closes it. */
export const slipOpen = signal(false);
addEventListener("popstate", ({ state }) => (slipOpen.value = state === "slip"));

export function openSlip(): void {
  if (history.state !== "slip") history.pushState("slip", "");
  slipOpen.value = true;
}

export function closeSlip(): void {
  if (slipOpen.peek() && history.state === "slip") history.back();
  slipOpen.value = false;
}
