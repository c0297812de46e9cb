import { signal } from "@preact/signals";
import { stored } from "../shared/stored.js";
import { token } from "../shared/token.js";

/** The name that goes on the audit list. */
export const operator = stored("localStorage", "operator");

/** Set from a 401 until another token is given. */
export const locked = signal(false);

export class Refusal extends Error {
  /** The status is 0 if no answer came. */
  constructor(readonly status: number, message: string) {
    super(message);
  }

  static of(error: unknown): Refusal {
    return error instanceof Refusal ? error : new Refusal(0, "The answer could not be read.");
  }
}

/** Longer than the service waits for its writer, so that its own explanation arrives. */
const TIMEOUT_MS = 12_000;

async function send(method: string, route: string, body: object | undefined, timeoutMs: number): Promise<Response> {
  const sent = token.peek();
  const response = await fetch(`admin/${route}`, {
    method, cache: "no-store", signal: AbortSignal.timeout(timeoutMs),
    headers: sent ? { Authorization: `Bearer ${sent}` } : {},
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Refusal(0, method === "GET" ? "The service did not answer." : "The service did not answer. The command may still have taken effect.");
  });
  if (response.ok) return response;
  // After many wrong tokens, the next is refused with a 429.
  const wrongToken = response.status === 401 || response.headers.has("WWW-Authenticate");
  if (wrongToken && sent === token.peek()) locked.value = true;
  // A proxy's error page is no problem document.
  const { detail } = (await response.json().catch(() => ({}))) as { detail?: string };
  throw new Refusal(response.status, detail ?? `The answer was HTTP ${response.status}.`);
}

async function call<T>(method: string, route: string, body: object | undefined, timeoutMs: number): Promise<T> {
  const response = await send(method, route, body, timeoutMs);
  return (await response.json()) as T;
}

/** Reads a reply that has one JSON value on each line. */
export async function* lines<T>(route: string, timeoutMs: number): AsyncGenerator<T> {
  const { body } = await send("GET", route, undefined, timeoutMs);
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const whole = (rest + chunk.value).split("\n");
    rest = whole.pop() ?? "";
    for (const line of whole) yield JSON.parse(line) as T;
  }
}

export function get<T>(route: string, timeoutMs = TIMEOUT_MS): Promise<T> {
  return call("GET", route, undefined, timeoutMs);
}

export function post<T>(route: string, command: object, timeoutMs = TIMEOUT_MS): Promise<T> {
  return call("POST", route, { ...command, by: operator.value.trim() }, timeoutMs);
}

export function remove<T>(route: string): Promise<T> {
  return call("DELETE", `${route}?by=${encodeURIComponent(operator.value.trim())}`, undefined, TIMEOUT_MS);
}
