import { type Instant, localNow } from "./clock.js";
import { Connection, type Receiver } from "./connection.js";
import { atGateway } from "./errors.js";
import type { Settings } from "./options.js";
import { Retry } from "./retry.js";
import type { StreamRequest } from "./transport.js";

/** Prices are usable only while `live`. A subscription that is `closed` stays so. */
export type State = "connecting" | "live" | "reconnecting" | "closed";

/** What an update says of the connection and the feeds. */
export interface LinkUpdate {
  /** Feeds whose prices have run out, as all do when the connection is lost. */
  readonly expired: readonly string[];
  /** Feeds whose prices are in date, at first or again. */
  readonly renewed: readonly string[];
  readonly state: State;
  /** Set if a connection, or an attempt at one, has just failed. */
  readonly error: Error | undefined;
}

/** How soon sleep, silence and a token's refresh are noticed when no frame comes. */
const TICK_MS = 250;

/** Keeps a view fed from the gateways. It reconnects until it is closed or refused for good. */
export abstract class Follower<U> {
  readonly #settings: Settings;
  readonly #request: StreamRequest;
  readonly #view: Receiver;
  readonly #retry: Retry;
  readonly #listeners = new Set<(update: U) => void>();
  readonly #untold: U[] = [];
  #connection: Connection | undefined;
  #state: State = "connecting";
  #error: Error | undefined;
  /** Whether each feed was in date when the listeners last heard. */
  #told = new Map<string, boolean>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #timerDue = Infinity;

  /** @internal */
  constructor(settings: Settings, request: StreamRequest, view: Receiver) {
    this.#settings = settings;
    this.#request = request;
    this.#view = view;
    this.#retry = new Retry(settings.gateways.length, settings.preferred, settings.tokens.renewable);
    this.#connect();
  }

  get state(): State {
    return this.#state;
  }

  /** The last failure. It is undefined while live, and after `close`. */
  get error(): Error | undefined {
    return this.#error;
  }

  /** The gateway in use, or the next to be tried. */
  get gateway(): string {
    return this.#settings.gateway(this.#retry.gateway);
  }

  /** The gateway's clock, in Unix milliseconds, while live. */
  now(): number | undefined {
    return this.#gatewayTime(localNow());
  }

  /** Calls the listener after each update, until the function that this returns is called. */
  onUpdate(listener: (update: U) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Resolves once the subscription is live, and rejects if it closes first. */
  async ready(): Promise<void> {
    if ((await this.#reach("live")) === "closed") throw this.#error ?? new Error("the subscription is closed");
  }

  /** Resolves after `close`, and rejects with the Refusal if a gateway ends the subscription for good. */
  async done(): Promise<void> {
    await this.#reach("closed");
    if (this.#error) throw this.#error;
  }

  /** Ends the subscription, and leaves no timer or connection behind. The last update expires every price. */
  close(): void {
    if (this.#state === "closed") return;
    this.#disconnect();
    this.#publish("closed");
  }

  /** Returns what to tell the listeners, or undefined if nothing has happened. */
  protected abstract review(link: LinkUpdate, stateChanged: boolean, livenessChanged: boolean): U | undefined;

  /** Asks for a review at a moment that may come before the next tick. */
  protected reviewIn(ms: number): void {
    if (ms < TICK_MS) this.#wakeIn(ms);
  }

  #reach(wanted: State): Promise<State> {
    return new Promise((resolve) => {
      const look = () => {
        if (this.#state !== wanted && this.#state !== "closed") return;
        this.#listeners.delete(look);
        resolve(this.#state);
      };
      this.#listeners.add(look);
      look();
    });
  }

  #gatewayTime(now: Instant): number | undefined {
    return this.#connection?.fault(now) ? undefined : this.#connection?.live?.clock.at(now);
  }

  #connect(): void {
    this.#connection = new Connection(this.#settings, this.gateway, this.#view, {
      advanced: () => this.#publish(this.#connection?.live ? "live" : this.#state),
      ended: (cause) => this.#reconnect(cause),
    });
    this.#wakeIn(TICK_MS);
    this.#connection.open(this.#request);
  }

  #disconnect(): void {
    this.#connection?.close();
    this.#connection = undefined;
    this.#view.disconnect();
    clearTimeout(this.#timer);
    this.#timerDue = Infinity;
  }

  #reconnect(cause: Error | undefined): void {
    const now = localNow().steady;
    const live = this.#connection?.live;
    if (live) this.#retry.wasLive(now - live.since);
    this.#disconnect();
    const error = cause && atGateway(this.gateway, cause);
    const pause = error ? this.#retry.failed(error, now) : 0;
    if (!this.#retry.keepCursor) this.#view.cursor = "";
    if (pause !== undefined) this.#wakeIn(pause);
    this.#publish(pause === undefined ? "closed" : "reconnecting", error);
  }

  /** Only ever brings the timer forward, so that a busy stream does not set one for each frame. */
  #wakeIn(ms: number): void {
    const due = localNow().steady + ms;
    if (due >= this.#timerDue) return;
    clearTimeout(this.#timer);
    this.#timerDue = due;
    this.#timer = setTimeout(() => this.#wake(), Math.ceil(ms));
  }

  #wake(): void {
    this.#timerDue = Infinity;
    if (!this.#connection) {
      this.#connect();
    } else if (this.#connection.tick(localNow())) {
      this.#wakeIn(TICK_MS);
      this.#publish(this.#state);
    }
  }

  /** Finds the feeds that have expired or been renewed, and sets the timer for the next to run out. */
  #reviewFeeds(): { expired: string[]; renewed: string[] } {
    const now = this.now() ?? Infinity;
    const before = this.#told;
    this.#told = new Map();
    for (const [feed, { expiresAt }] of this.#view.feeds) {
      this.#told.set(feed, expiresAt > now);
      if (expiresAt > now) this.reviewIn(expiresAt - now);
    }
    const turned = [...this.#told.keys()].filter((feed) => this.#told.get(feed) !== before.get(feed));
    const lost = [...before.keys()].filter((feed) => before.get(feed) && !this.#told.has(feed));
    return {
      expired: [...lost, ...turned.filter((feed) => !this.#told.get(feed))].sort(),
      renewed: turned.filter((feed) => this.#told.get(feed)).sort(),
    };
  }

  #publish(state: State, error?: Error): void {
    const was = this.#state;
    this.#state = state;
    if (error || state === "live" || state === "closed") this.#error = error;
    if (state === "live" && was !== "live") this.#settings.preferred = this.#retry.gateway;
    const update = this.review({ ...this.#reviewFeeds(), state, error }, state !== was, (state === "live") !== (was === "live"));
    if (update) this.#tell(update);
  }

  /** An update that a listener causes, by closing, waits until all have heard the one before. */
  #tell(update: U): void {
    if (this.#untold.push(update) > 1) return;
    for (const next of this.#untold) this.#tellEach(next);
    this.#untold.length = 0;
  }

  #tellEach(update: U): void {
    for (const listener of [...this.#listeners]) {
      try {
        if (this.#listeners.has(listener)) listener(update);
      } catch (error) {
        // It is reported as uncaught, and the other listeners still hear.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
