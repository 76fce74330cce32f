// The pages of a list whose items the feed doesn't carry, such as a task's slots. News means a fresh first page.
import { batch, signal } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { explain } from "../connection/connection";
import type { Page, RpcError } from "../generated/protocol";
import type { Paged } from "./lists";

export class Pages<T> implements Paged<T> {
  readonly items = signal<T[] | null>(null);
  readonly next = signal<string | null>(null);
  readonly loading = signal(false);
  readonly error = signal<RpcError | null>(null);
  /** There is news that the pages don't have. */
  readonly stale = signal(false);
  private pages = 0;
  private asked: string | undefined;

  constructor(private readonly fetch: (cursor?: string) => Promise<Page<T>>) {}

  load(): Promise<void> {
    return this.take(this.error.peek() ? this.asked : (this.next.peek() ?? undefined));
  }

  latest(): Promise<void> {
    return this.take();
  }

  /** An owner who has paged on keeps their place. A burst of changes costs one fetch at a time. */
  changed(): void {
    this.stale.value = true;
    if (this.pages <= 1) void this.take();
  }

  private async take(cursor?: string): Promise<void> {
    if (this.loading.peek()) return;
    this.loading.value = true;
    this.asked = cursor;
    if (cursor === undefined) this.stale.value = false;
    try {
      const page = await this.fetch(cursor);
      this.pages = cursor === undefined ? 1 : this.pages + 1;
      batch(() => {
        this.items.value = [...(cursor === undefined ? [] : (this.items.peek() ?? [])), ...page.items];
        this.next.value = page.next;
        this.error.value = null;
      });
    } catch (thrown) {
      this.error.value = explain(thrown);
    }
    this.loading.value = false;
    if (this.stale.peek()) this.changed();
  }
}

/** Starts again from the first page when `inputs` change. */
export function usePages<T>(fetch: (cursor?: string) => Promise<Page<T>>, inputs: unknown[]): Pages<T> {
  const list = useMemo(() => new Pages(fetch), inputs);
  useLayoutEffect(() => void list.load(), [list]);
  return list;
}
