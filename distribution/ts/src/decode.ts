import { type Fields, isList, isRecord, parse, text, whole } from "./json.js";
import type { Quote, Selection } from "./quote.js";

export function readFrame(frame: string): readonly Fields[] {
  const messages = parse(frame);
  if (!isList(messages) || !messages.every(isRecord)) throw new Error("unreadable frame");
  return messages;
}

/** Checks the fields on which a price depends, and takes the rest on trust. */
export function checkQuote(fields: Fields): void {
  text(fields, "market");
  text(fields, "feed");
  whole(fields, "revision");
  if (!isList(fields.selections) || !fields.selections.every(isSelection)) throw unreadable(fields);
}

export function readQuote(message: Fields): Quote {
  checkQuote(message);
  return quoteFields(message) as unknown as Quote;
}

/** Returns the quote that a delta makes of base, and leaves base as it is. */
export function withDelta(base: Quote, delta: Fields): Quote {
  const changes = delta.selections ?? [];
  if (!isList(changes) || !changes.every(isRecord)) throw unreadable(delta);
  const selections = changes.length > 0 ? withChanges(base.selections, changes) : base.selections;
  if (!selections) throw unreadable(delta);
  const next = { ...base, ...quoteFields(delta), selections };
  if (delta.updated_at === 0) delete next.updated_at;
  if (delta.total_matched === null) delete next.total_matched;
  return next;
}

function withChanges(before: readonly Selection[], changes: readonly Fields[]): Selection[] | undefined {
  const selections = [...before];
  for (const change of changes) {
    const at = selections.findIndex((s) => s.id === change.id);
    let next: Fields = { ...selections[at], ...change };
    if (Object.values(change).includes(null)) {
      next = Object.fromEntries(Object.entries(next).filter(([, value]) => value !== null));
    }
    if (at < 0 || !isSelection(next)) return undefined;
    selections[at] = next;
  }
  return selections;
}

function quoteFields(message: Fields): Fields {
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- These belong to the message, not to the revision.
  const { type, prev, expires_at, ...fields } = message;
  return fields;
}

function isSelection(value: unknown): value is Selection {
  return isRecord(value) && typeof value.id === "string" && isLadder(value.back) && isLadder(value.lay);
}

function isLadder(value: unknown): boolean {
  return isList(value) && value.every((level) => isList(level) && typeof level[0] === "string");
}

function unreadable(message: Fields): Error {
  return new Error(`unreadable selections in ${text(message, "market")}`);
}
