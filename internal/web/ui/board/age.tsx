import type { Quote } from "@oddspine/client";
import { signal, useComputed, useSignal } from "@preact/signals";
import { session } from "./session.js";

const gatewayTime = signal(0);
const readClock = () => (gatewayTime.value = session.peek().live.subscription.now() ?? gatewayTime.peek() + 1000);
setInterval(readClock, 1000);

/** When a polled price was last confirmed, or any other last changed. A recorded one keeps the age that it had. */
function confirmedAt({ updated_at: updated, recorded, event_time: sent, ingest_time: arrived }: Quote): number {
  if (updated === undefined) return arrived;
  return recorded ? arrived - (sent - updated) : updated;
}

/** Steps of five seconds keep a full screen of ages still. */
function showAge(ms: number): string {
  const seconds = Math.floor(ms / 5000) * 5;
  if (seconds < 5) return "now";
  if (seconds < 60) return `${seconds} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}

/** How old a quote's prices are. Only its text is drawn again as time passes. */
export function Age({ quote }: { readonly quote: Quote }) {
  const since = useSignal(0);
  since.value = confirmedAt(quote);
  const text = useComputed(() => showAge(Math.max(gatewayTime.value, session.peek().live.subscription.now() ?? 0) - since.value));
  return <span class="age figure" title={quote.updated_at ? "Since the provider confirmed this price" : "Since this market last changed"}>{text}</span>;
}
