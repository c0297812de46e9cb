import type { Client, Watch } from "@oddspine/client";
import { batch, type Signal, signal } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { session } from "./session.js";

/** Lets components read one of the gateway's comparisons. Each is drawn again only for the items that it read. */
export class Watched<T> {
  readonly #items = new Map<string, Signal<T | undefined>>();

  constructor(readonly watch: Watch<T>) {
    watch.onUpdate(({ changes }) => batch(() => {
      for (const { id, value } of changes) {
        const item = this.#items.get(id);
        if (value === undefined) this.#items.delete(id);
        if (item) item.value = value;
      }
    }));
  }

  /** Returns an item while it may be used. */
  read(id: string): T | undefined {
    const item = this.#items.get(id) ?? signal(this.watch.get(id));
    this.#items.set(id, item);
    return item.value;
  }
}

/** Watches while the component is shown, and starts afresh when the key changes. */
export function useWatched<T>(start: (client: Client) => Watch<T>, key: string): Watched<T> {
  const { client } = session.value;
  const watched = useMemo(() => new Watched(start(client)), [client, key]);
  useLayoutEffect(() => () => watched.watch.close(), [watched]);
  return watched;
}
