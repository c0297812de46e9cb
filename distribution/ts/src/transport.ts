import { hasStatus, Refusal } from "./errors.js";
import { type Filter, named, type Query, where, withQuery } from "./filter.js";
import { chunks, send } from "./http.js";
import type { Settings, SocketClass } from "./options.js";
import { EventParser } from "./sse.js";

const STREAM_PATH = "/v1/stream";

export interface StreamRequest {
  readonly filter: Filter;
  /** A view other than that of quotes, and its settings. */
  readonly comparison?: Query;
}

export interface Stream extends StreamRequest {
  readonly gateway: string;
  readonly token: string;
  readonly cursor: string;
  readonly signal: AbortSignal;
  /** Is called if the stream turns out to be a WebSocket. */
  readonly opened: (send: (request: object) => void) => void;
  readonly frame: (text: string) => void;
}

/** Carries a stream until it fails or is aborted, and throws the cause. */
export async function carry(settings: Settings, stream: Stream): Promise<never> {
  if (settings.WebSocket) await overSocket(settings, settings.WebSocket, stream);
  // A WebSocket does not say why it failed to open. The same request by fetch either gives the
  // status, such as 401, or gets past whatever blocks WebSockets.
  stream.signal.throwIfAborted();
  try {
    await overEvents(settings, stream);
  } catch (error) {
    if (settings.WebSocket || !(hasStatus(error, 414) || hasStatus(error, 431))) throw error;
    throw new Refusal("the filter is too large for server-sent events: pass a WebSocket", 0, "limit");
  }
  throw new Error("the connection was cut");
}

/** Resolves only if the socket never opened. */
function overSocket(settings: Settings, Socket: SocketClass, stream: Stream): Promise<void> {
  return new Promise((resolve, reject) => {
    const url = withQuery(stream.gateway.replace(/^http/, "ws") + STREAM_PATH, settings.streamQuery);
    const socket = new Socket(url, stream.token ? ["oddspine.v1", `oddspine.bearer.${base64url(stream.token)}`] : []);
    let open = false;
    socket.addEventListener("open", () => {
      open = true;
      const write = (request: object) => socket.send(JSON.stringify(request));
      const { filter, comparison, cursor } = stream;
      write({ op: "subscribe", id: "view", ...named(filter), where: where(filter), ...comparison, cursor: cursor || undefined });
      stream.opened(write);
    });
    socket.addEventListener("message", ({ data }) => stream.frame(typeof data === "string" ? data : ""));
    socket.addEventListener("error", () => {
      if (!open) resolve();
    });
    socket.addEventListener("close", ({ code, reason }) => (open ? reject(explainClose(code, reason)) : resolve()));
    stream.signal.addEventListener("abort", () => {
      // To wait for a dead peer's goodbye would keep a Node program alive.
      if (socket.terminate) socket.terminate();
      else socket.close();
      resolve();
    });
  });
}

async function overEvents(settings: Settings, { gateway, token, filter, comparison, cursor, signal, frame }: Stream): Promise<void> {
  const url = withQuery(gateway + STREAM_PATH, { ...settings.streamQuery, ...named(filter), ...where(filter), ...comparison, cursor });
  const reply = await send(settings, url, token, signal);
  if (!reply.headers.get("Content-Type")?.startsWith("text/event-stream")) throw new Error("the reply is no stream");
  const parser = new EventParser();
  for await (const chunk of chunks(reply)) parser.push(chunk).forEach((data) => frame(data));
}

/** Gives a close code the name that server-sent events have for it. */
function explainClose(code: number, reason: string): Error {
  switch (code) {
    case 1001:
    case 1012:
      return new Refusal("the gateway is stopping", 0, "restart");
    case 1006:
      return new Error("the connection was cut");
    case 1009:
      return new Refusal("the filter is too large for the gateway", 0, "limit");
    case 4001:
      return new Refusal(reason || "the token is no longer good", 0, "unauthorized");
    case 4008:
      return new Refusal(reason || "revisions were lost", 0, "too_slow");
    default:
      return new Error(`closed with code ${code} ${reason}`.trim());
  }
}

function base64url(token: string): string {
  return btoa(token).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
