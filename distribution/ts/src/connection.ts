import { GatewayClock, type Instant, localNow, slept } from "./clock.js";
import { readFrame } from "./decode.js";
import { hasCode, hasStatus, Refusal, toError } from "./errors.js";
import { callOne } from "./http.js";
import { type Fields, isRecord, text, whole } from "./json.js";
import type { Settings } from "./options.js";
import { refreshDelay } from "./token.js";
import { carry, type StreamRequest } from "./transport.js";

/** A link is dead after this long without a frame. Before the sync, the gateway may still be loading. */
const SILENCE_MS = 3000;
const SYNC_SILENCE_MS = 10_000;
const AUTH_ID = "auth";

/** What a stream's messages are applied to. */
export interface Receiver {
  /** Where the next connection resumes, or empty. */
  cursor: string;
  readonly synced: boolean;
  /** This connection's last renewal of each feed. */
  readonly feeds: ReadonlyMap<string, { readonly expiresAt: number }>;
  /** Throws if the connection is of no more use. */
  apply(message: Fields): void;
  renew(cursor: string, expires: Fields): void;
  disconnect(): void;
}

export interface Owner {
  /** A frame has been applied. */
  readonly advanced: () => void;
  /** Is called at most once, and not after `close`. With no cause, the connection ended to change its token. */
  readonly ended: (cause: Error | undefined) => void;
}

/** Feeds one stream into a view, and keeps its token fresh. */
export class Connection {
  /** Set by the first heartbeat after the sync. */
  live: { readonly clock: GatewayClock; readonly since: number } | undefined;

  readonly #stop = new AbortController();
  #heard = localNow();
  #dialled = false;
  #token = "";
  /** A token that the gateway has yet to answer. */
  #offered = "";
  #send: ((request: object) => void) | undefined;
  /** On the steady clock. */
  #tokenEnds = Infinity;
  #refreshAt = Infinity;

  constructor(
    private readonly settings: Settings,
    private readonly gateway: string,
    private readonly view: Receiver,
    private readonly owner: Owner,
  ) {}

  open(request: StreamRequest): void {
    this.#run(request).catch((cause: unknown) => this.#end(toError(cause)));
  }

  close(): void {
    this.#stop.abort();
  }

  /**
   * Says why the link cannot be trusted now, if so. It goes by the clocks alone, because timers are
   * late in a tab that was frozen, and old frames may be waiting there.
   */
  fault(now: Instant): string | undefined {
    if (slept(this.#heard, now)) return "the machine slept, or its clock was set forward";
    // The token function has a time limit of its own.
    if (!this.#dialled) return undefined;
    const patience = this.live ? SILENCE_MS : SYNC_SILENCE_MS;
    return now.steady - this.#heard.steady >= patience ? `silent for ${patience / 1000} s` : undefined;
  }

  /** Does what is due, and reports whether the connection goes on. */
  tick(now: Instant): boolean {
    const fault = this.fault(now);
    if (fault) {
      this.#end(new Error(fault));
    } else if (now.steady >= this.#refreshAt) {
      this.#refreshAt = Infinity;
      void this.#refresh();
    }
    return !this.#stop.signal.aborted;
  }

  async #run(request: StreamRequest): Promise<void> {
    const { signal } = this.#stop;
    this.#token = await this.settings.tokens.get(signal);
    signal.throwIfAborted();
    this.#dialled = true;
    this.#heard = localNow();
    await carry(this.settings, {
      ...request, gateway: this.gateway, token: this.#token, cursor: this.view.cursor, signal,
      opened: (send) => (this.#send = send),
      frame: (frame) => this.#receive(frame),
    });
  }

  #end(cause: Error | undefined): void {
    if (this.#stop.signal.aborted) return;
    this.close();
    if (hasStatus(cause, 401) || hasCode(cause, "unauthorized")) this.settings.tokens.discard(this.#token);
    this.owner.ended(cause);
  }

  #receive(frame: string): void {
    const now = localNow();
    if (this.#stop.signal.aborted || !this.tick(now)) return;
    this.#heard = now;
    try {
      for (const message of readFrame(frame)) this.#apply(message, now);
    } catch (cause) {
      this.#end(toError(cause));
      return;
    }
    this.owner.advanced();
  }

  #apply(message: Fields, now: Instant): void {
    switch (message.type) {
      case "heartbeat":
        if (this.view.synced) this.#beat(message, now);
        break;
      case "authorized":
        if (message.id === AUTH_ID) this.#token = this.#offered;
        this.#expireToken("expires_at" in message ? whole(message, "expires_at") - whole(message, "time") : Infinity);
        break;
      case "error":
        if (message.id !== AUTH_ID) throw new Refusal(text(message, "message"), 0, text(message, "code"));
        // The old token stands, and there is time for another try.
        this.settings.tokens.discard(this.#offered);
        break;
      default:
        this.view.apply(message);
    }
  }

  #beat(message: Fields, now: Instant): void {
    const time = whole(message, "time");
    if (!this.live) {
      this.live = { clock: new GatewayClock(time, now), since: now.steady };
      if (!this.#send && this.#tokenEnds === Infinity && this.settings.tokens.renewable) void this.#askExpiry(this.live.clock);
    }
    this.live.clock.observe(time, now);
    this.view.renew(typeof message.cursor === "string" ? message.cursor : "", isRecord(message.expires) ? message.expires : {});
  }

  /** Server-sent events need not say when their token expires. */
  async #askExpiry(clock: GatewayClock): Promise<void> {
    const read = (access: unknown) => (isRecord(access) && "expires_at" in access ? whole(access, "expires_at") : Infinity);
    try {
      const ends = await callOne(this.settings, this.gateway, { path: "/v1/access", read, signal: this.#stop.signal }, this.#token);
      this.#expireToken(ends - clock.at(localNow()));
    } catch {
      // The gateway will end the stream when the time comes, and the next one gets a fresh token.
    }
  }

  #expireToken(leftMs: number): void {
    this.#tokenEnds = localNow().steady + leftMs;
    this.#planRefresh();
  }

  #planRefresh(): void {
    const now = localNow().steady;
    if (this.settings.tokens.renewable) this.#refreshAt = now + refreshDelay(this.#tokenEnds - now);
  }

  async #refresh(): Promise<void> {
    const { tokens } = this.settings;
    tokens.discard(this.#token);
    // If the function fails for good, the connection after this one reports it.
    const token = await tokens.get(this.#stop.signal).catch(() => this.#token);
    this.#planRefresh();
    if (token === this.#token || this.#stop.signal.aborted) return;
    this.#offered = token;
    if (this.#send) this.#send({ op: "auth", id: AUTH_ID, token });
    else this.#end(undefined);
  }
}
