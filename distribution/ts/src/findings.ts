import type { Receiver } from "./connection.js";
import { type Fields, isList, text, whole } from "./json.js";

interface Finding<T> {
  readonly value: T;
  readonly feeds: readonly string[];
  readonly staleAt: number;
}

/** The opportunities or compared markets that a watch holds. It does no I/O and reads no clock. */
export class Findings<T> implements Receiver {
  readonly held = new Map<string, Finding<T>>();
  /** The IDs that have come, changed or gone since the watch last cleared this. */
  readonly changed = new Set<string>();
  readonly feeds = new Map<string, { readonly expiresAt: number }>();
  /** It stays empty, since these views never resume. */
  cursor = "";
  synced = false;

  disconnect(): void {
    for (const id of this.held.keys()) this.changed.add(id);
    this.held.clear();
    this.feeds.clear();
    this.synced = false;
  }

  apply(message: Fields): void {
    if (message.type === "synced") {
      this.synced = true;
    } else if (message.type === "withdrawn") {
      this.held.delete(text(message, "id"));
      this.changed.add(text(message, "id"));
    } else if (message.type === "opportunity" || message.type === "comparison") {
      this.held.set(text(message, "id"), readFinding(message));
      this.changed.add(text(message, "id"));
    }
  }

  renew(_cursor: string, expires: Fields): void {
    for (const feed of Object.keys(expires)) this.feeds.set(feed, { expiresAt: whole(expires, feed) });
  }

  /** Returns one if it may be used at a time on the gateway's clock. */
  usable(id: string, now: number | undefined): T | undefined {
    const finding = this.held.get(id);
    if (!finding || now === undefined || now >= finding.staleAt) return undefined;
    return finding.feeds.every((feed) => now < (this.feeds.get(feed)?.expiresAt ?? 0)) ? finding.value : undefined;
  }
}

/** Checks the fields that say how long it lasts, and takes the rest on trust. */
function readFinding<T>(message: Fields): Finding<T> {
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- These belong to the message, not to what it carries.
  const { type, subscription, ...fields } = message;
  const { feeds } = fields;
  if (!isList(feeds) || !feeds.every((feed) => typeof feed === "string")) throw new Error("unreadable message: its feeds are no list of names");
  return { value: fields as T, feeds, staleAt: "stale_at" in fields ? whole(fields, "stale_at") : Infinity };
}
