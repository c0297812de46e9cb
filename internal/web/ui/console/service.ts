import { computed, signal } from "@preact/signals";
import { get, Refusal } from "./api.js";
import { Poll } from "./poll.js";
import type { Overview, ShardStops, Status } from "./replies.js";

/** A process has a writer, or else a role that explains why not. */
type Service = { readonly overview: Overview; readonly status?: never } | { readonly overview?: never; readonly status: Status };

const EVERY_MS = 1000;
/** After this long a question is given up, and an answer is no longer current. */
const FRESH_MS = 4000;

async function writerless(): Promise<Service | undefined> {
  const status = await get<Status>("status", FRESH_MS);
  return status.role === "gateway" || status.role === "standby" ? { status } : undefined;
}

/** A writer's status visits every market, so it is asked only of a process that seems to have none. */
async function ask(last: Service | undefined): Promise<Service> {
  const same = last?.status && (await writerless());
  if (same) return same;
  try {
    return { overview: await get<Overview>("overview", FRESH_MS) };
  } catch (error) {
    const other = [404, 409].includes(Refusal.of(error).status) && (await writerless());
    if (other) return other;
    throw error;
  }
}

export const service = new Poll<Service & { readonly shards: readonly ShardStops[] }>(async (last) => {
  const [own, { shards }] = await Promise.all([ask(last), get<{ shards: ShardStops[] }>("stops", FRESH_MS)]);
  return { ...own, shards };
}, EVERY_MS);

const clock = signal(Date.now());
const tick = () => (clock.value = Date.now());
setInterval(tick, 500);
document.addEventListener("visibilitychange", tick);

export const isCurrent = computed(() => !service.failure.value && clock.value - service.answeredAt.value < FRESH_MS);

/** The last overview, however old. Only names may be taken from it. */
export const lastOverview = computed(() => service.value.value?.overview);

/** The overview, unless it may be out of date. */
export const overview = computed(() => (isCurrent.value ? lastOverview.value : undefined));

/** What each shard says of itself, or nothing if that may be out of date. */
export const shards = computed(() => (isCurrent.value ? service.value.value?.shards : undefined) ?? []);

export const isStopped = ({ holds }: ShardStops) => holds.length > 0;

/** The service lifts its own holds, such as that for a full disk, so one of those does not stand for an operator's. */
export const isStoppedByOperator = ({ holds }: ShardStops) => holds.some(({ by }) => by !== "oddspine");
