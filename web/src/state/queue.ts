// Paged lists of work items or of their plans. The feed says only that some item changed, so what is shown is fetched again.
import { batch, signal } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { explain } from "../connection/connection";
import type { Page, RpcError, WorkFilter, WorkSummary } from "../generated/protocol";
import type { Host } from "./held";
import { shownHost } from "./host";
import { PAGE_ITEMS } from "./lists";
import type { Paged } from "./lists";
import type { ItemName } from "./routes";

export function keyOf({ project, id }: ItemName): string {
  return `${id} ${project}`;
}

export class Queue<T extends ItemName> implements Paged<T> {
  readonly items = signal<T[] | null>(null);
  readonly next = signal<string | null>(null);
  readonly loading = signal(false);
  readonly error = signal<RpcError | null>(null);
  readonly faults = signal<RpcError[]>([]);
  private pages = 1;
  private changes = 0;

  constructor(
    private readonly host: Host,
    private readonly get: (cursor?: string) => Promise<Page<T> & { faults?: RpcError[] }>,
  ) {}

  start(): () => void {
    void this.refresh();
    return this.host.onChange(({ kind }) => {
      if (kind === "work" || kind === "host") void this.refresh();
    });
  }

  load(): Promise<void> {
    if (!this.error.peek()) this.pages += 1;
    return this.refresh();
  }

  /** Changes that come during a fetch cost one more between them. */
  async refresh(): Promise<void> {
    this.changes += 1;
    if (this.loading.peek()) return;
    this.loading.value = true;
    for (let covered = 0; covered < this.changes;) {
      covered = this.changes;
      await this.fetch().catch((thrown: unknown) => (this.error.value = explain(thrown)));
    }
    this.loading.value = false;
  }

  private async fetch(): Promise<void> {
    let page = await this.get();
    const { faults = [], items } = page;
    for (let count = 1; count < this.pages && page.next !== null; count++) {
      page = await this.get(page.next);
      items.push(...page.items);
    }
    batch(() => {
      this.items.value = [...new Map(items.map((item) => [keyOf(item), item])).values()];
      this.next.value = page.next;
      this.faults.value = faults;
      this.error.value = null;
    });
  }
}

export function workOn(host: Host, filter: WorkFilter): Queue<WorkSummary> {
  return new Queue(host, (cursor) => host.call("work.list", { filter, cursor, limit: PAGE_ITEMS }));
}

export function useQueue(filter: WorkFilter): Queue<WorkSummary> {
  const queue = useMemo(() => workOn(shownHost(), filter), [filter]);
  useLayoutEffect(() => queue.start(), [queue]);
  return queue;
}
