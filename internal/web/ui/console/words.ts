import type { Scope } from "./replies.js";

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const tenths = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const timeOfDay = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const dayOfYear = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short" });
const toMillisecond = new Intl.DateTimeFormat(undefined, {
  year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit", fractionalSecondDigits: 3, hourCycle: "h23",
});

export const startTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });
export const instant = (time: number) => toMillisecond.format(time);
export const figure = (n: number) => whole.format(n);
export const compact = (n: number) => short.format(n);
export const count = (n: number, noun: string) => `${figure(n)} ${noun}${n === 1 ? "" : "s"}`;

export function duration(ms: number): string {
  const size = Math.abs(ms);
  if (size < 1000) return `${tenths.format(ms)} ms`;
  if (size < 60_000) return `${(size < 10_000 ? tenths : whole).format(ms / 1000)} s`;
  if (size < 3_600_000) return `${figure(ms / 60_000)} min`;
  return size < 172_800_000 ? `${tenths.format(ms / 3_600_000)} h` : `${figure(ms / 86_400_000)} days`;
}

export function bytes(n: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(n, 1)) / 10), 4);
  return `${tenths.format(n / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB"][power] ?? ""}`;
}

/** In the browser's zone, with the day unless that is today. */
export function moment(time: number): string {
  const today = new Date(time).toDateString() === new Date().toDateString();
  return `${today ? "" : `${dayOfYear.format(time)}, `}${timeOfDay.format(time)}`;
}

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** The service's messages come without a capital or a full stop. */
export const sentence = (text: string) => capital(text) + (/[.!?]$/.test(text) ? "" : ".");

export function scopeName({ market, selection, event, feed }: Scope): string {
  if (market) return selection ? `selection ${selection} of market ${market}` : `market ${market}`;
  if (event) return `event ${event}`;
  return feed ? `feed ${feed}` : "everything";
}

export function scopeKind({ market, selection }: Scope): "selection" | "market" | "event" {
  if (selection) return "selection";
  return market ? "market" : "event";
}

/** The service writes * for the shards that it could not even list. */
export const shardName = (name: string) => (name === "*" ? "Any other shard" : `Shard ${name}`);
