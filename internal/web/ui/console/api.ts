import { signal } from "@preact/signals";
import { stored } from "../shared/stored.js";
import { token } from "../shared/token.js";

/** The name that goes on the audit list. */
export const operator = stored("localStorage", "operator");

export function caller(): string {
  return operator.value.trim() || "console";
}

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
const PATIENCE_MS = 12_000;

async function call<T>(method: string, route: string, body: object | undefined, patienceMs: number): Promise<T> {
  const sent = token.peek();
  const response = await fetch(`admin/${route}`, {
    method, cache: "no-store", signal: AbortSignal.timeout(patienceMs),
    headers: sent ? { Authorization: `Bearer ${sent}` } : {},
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Refusal(0, method === "GET" ? "The service did not answer." : "The service did not answer. The command may still have taken effect.");
  });
  if (response.ok) return (await response.json()) as T;
  // After many wrong tokens, the next is refused with a 429.
  const wrongToken = response.status === 401 || response.headers.has("WWW-Authenticate");
  if (wrongToken && sent === token.peek()) locked.value = true;
  // A proxy's error page is no problem document.
  const { detail } = (await response.json().catch(() => ({}))) as { detail?: string };
  throw new Refusal(response.status, detail ?? `The answer was HTTP ${response.status}.`);
}

export function get<T>(route: string, patienceMs = PATIENCE_MS): Promise<T> {
  return call("GET", route, undefined, patienceMs);
}

export function post<T>(route: string, command: object, patienceMs = PATIENCE_MS): Promise<T> {
  return call("POST", route, { ...command, by: caller() }, patienceMs);
}

export function remove<T>(route: string): Promise<T> {
  return call("DELETE", `${route}?by=${encodeURIComponent(caller())}`, undefined, PATIENCE_MS);
}
