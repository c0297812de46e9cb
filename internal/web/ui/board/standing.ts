import type { Quote, Reason, Selection, SelectionStatus, Unusable } from "@oddspine/client";
import type { Tone } from "../shared/controls.js";
import type { IconName } from "../shared/icon.js";

/** Whether a market's prices may be used, and if not, why. */
export interface Standing {
  readonly state: "open" | "suspended" | "expired" | "closed";
  readonly reason: string;
}

export const STATES: Record<Standing["state"], { readonly label: string; readonly tone: Tone; readonly icon: IconName }> = {
  open: { label: "Open", tone: "good", icon: "check" },
  suspended: { label: "Suspended", tone: "warn", icon: "lock" },
  expired: { label: "Expired", tone: "bad", icon: "clock" },
  closed: { label: "Closed", tone: "neutral", icon: "lock" },
};

const REASONS: Partial<Record<string, string>> = {
  provider: "by the provider",
  absent: "no longer listed",
  gap: "messages are missing",
  stale: "the feed is silent or late",
  disconnected: "the link to the feed was lost",
  restart: "no snapshot since a restart",
  mismatch: "the book does not add up",
  invalid: "the feed sent a bad value",
  operator: "held by an operator",
} satisfies Record<Reason, string>;

export const SELECTION_STATES: Record<SelectionStatus, string> = {
  active: "", suspended: "Suspended", removed: "Removed", won: "Won", placed: "Placed", lost: "Lost", void: "Void",
};

const OPEN: Standing = { state: "open", reason: "" };

export function standingOf(quote: Quote, why: Unusable | undefined): Standing {
  if (why === undefined) return OPEN;
  const reason = quote.reasons.map((name) => REASONS[name] ?? name).join(", ");
  if (quote.status === "closed") return { state: "closed", reason };
  if (why === "suspended") return { state: "suspended", reason };
  return { state: "expired", reason: why === "disconnected" ? "no connection" : "no sign of life from the feed" };
}

const SETTLED: readonly SelectionStatus[] = ["won", "placed", "lost", "void"];

/** It has closed or been withdrawn with no result, as when a bookmaker has moved to another line. */
export function isDead({ status, reasons, selections }: Quote): boolean {
  return (status === "closed" || reasons.includes("absent")) && !selections.some((selection) => SETTLED.includes(selection.status));
}

export function describe({ state, reason }: Standing): string {
  return reason ? `${STATES[state].label}: ${reason}` : STATES[state].label;
}

/** Why a selection's prices may not be used, in words, or "" if they may. */
export function objection(standing: Standing, selection: Selection): string {
  if (standing.state !== "open") return describe(standing);
  return selection.status === "active" ? "" : SELECTION_STATES[selection.status] || selection.status;
}
