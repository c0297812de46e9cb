import { batch, signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { Refusal } from "./api.js";

/** Milliseconds from an answer to the next question, which may depend on how long the answer took. */
type Pause = number | ((tookMs: number) => number);

/** For questions that take the writer's time: the longer one takes, the more seldom it is asked. */
export const sparingly = (tookMs: number) => Math.min(Math.max(2000, 50 * tookMs), 60_000);

/** Asks the same question again and again, never with two of its own under way. */
export class Poll<T> {
  /** The last answer. It outlives a failure. */
  readonly value = signal<T | undefined>(undefined);
  readonly failure = signal<Refusal | undefined>(undefined);
  readonly answeredAt = signal(0);
  private round = 0;
  private timer: number | undefined;
  private running = false;

  constructor(private readonly ask: (last: T | undefined) => Promise<T>, private readonly pause: Pause) {}

  /** Returns the function that stops it. */
  start(): () => void {
    const wake = () => void (document.hidden || this.refresh());
    document.addEventListener("visibilitychange", wake);
    this.running = true;
    void this.refresh();
    return () => {
      document.removeEventListener("visibilitychange", wake);
      clearTimeout(this.timer);
      this.running = false;
    };
  }

  /** Asks now, and ignores the answer to any earlier question. */
  async refresh(): Promise<void> {
    if (!this.running) return;
    clearTimeout(this.timer);
    const [round, began] = [++this.round, performance.now()];
    const answer = await this.ask(this.value.peek()).catch((error: unknown) => Refusal.of(error));
    if (round !== this.round) return;
    batch(() => {
      this.failure.value = answer instanceof Refusal ? answer : undefined;
      if (answer instanceof Refusal) return;
      this.value.value = answer;
      this.answeredAt.value = Date.now();
    });
    const pauseMs = typeof this.pause === "number" ? this.pause : this.pause(performance.now() - began);
    this.timer = setTimeout(() => void this.refresh(), pauseMs);
  }
}

/** Polls while the component is shown, and starts afresh when the key changes. */
export function usePoll<T>(ask: (last: T | undefined) => Promise<T>, pause: Pause, key = ""): Poll<T> {
  const poll = useMemo(() => new Poll(ask, pause), [key]);
  useEffect(() => poll.start(), [poll]);
  return poll;
}
