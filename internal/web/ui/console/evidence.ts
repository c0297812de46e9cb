import type { Bet, Quote, Verdict } from "@oddspine/client";
import { get, lines, post, Refusal } from "./api.js";
import type { Job } from "./replies.js";

/** A check on record. A check that waited out a bet delay has a provisional one first. */
export interface CheckRecord {
  readonly position: number;
  readonly time: number;
  readonly provisional?: boolean;
  readonly check: Partial<Bet> & { readonly legs?: readonly Bet[]; readonly meta?: unknown };
  readonly verdict: Verdict;
  readonly quotes?: readonly (Quote | null)[];
}

/** A quote as it stood at a time. */
export interface PastQuote extends Quote {
  readonly usable: boolean;
  readonly why?: string;
}

/** An input of the journal. */
export interface Payload {
  readonly position: number;
  readonly time: number;
  readonly kind: string;
  readonly role: string;
  readonly feed?: string;
  readonly data?: string;
  readonly data_base64?: string;
}

/** What a replay found. Its caveats say where that is incomplete or unconfirmed. */
export interface Findings<T> {
  readonly items: readonly T[];
  readonly total: number;
  readonly caveats: readonly string[];
}

/** The first input is the market's base, and the last ones explain the price. */
const MOST_ITEMS = 50;
const REPLAY_TIMEOUT_MS = 600_000;

async function replay<T>(request: object): Promise<Findings<T>> {
  const { id } = await post<Job>("replays", request);
  const items: T[] = [];
  let total = 0;
  for await (const item of lines<T>(`replays/${id}/results`, REPLAY_TIMEOUT_MS)) {
    total++;
    if (items.push(item) > MOST_ITEMS) items.splice(1, 1);
  }
  return { items, total, caveats: await caveatsOf(id) };
}

async function caveatsOf(id: string): Promise<string[]> {
  let job = await get<Job>(`replays/${id}`);
  while (job.state === "running") {
    await new Promise((resolve) => setTimeout(resolve, 100));
    job = await get<Job>(`replays/${id}`);
  }
  if (job.error) throw new Refusal(409, job.error);
  const { differences, unverified = [], notes = [] } = job.report ?? {};
  return [
    ...(differences ? ["the store differs from its journal here, so verify this range"] : []),
    ...(unverified.some(({ why }) => why === "outbox_trimmed") ? ["this is unconfirmed, because what was served then has been trimmed"] : []),
    ...notes,
  ];
}

export function checksWith(ref: string): Promise<Findings<CheckRecord>> {
  return replay({ kind: "check", ref });
}

export function quoteAt(market: string, at: string): Promise<Findings<PastQuote>> {
  return replay({ kind: "at", market, at });
}

export function payloadsBehind({ market, revision }: Quote): Promise<Findings<Payload>> {
  return replay({ kind: "raw", market, revision });
}
