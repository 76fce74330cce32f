// All that waits for the owner on one host, which the inbox lists and its badge counts.
import type { PlanView, Run, WorkSummary } from "../generated/protocol";
import type { Host } from "./held";
import { PAGE_ITEMS, runsOn } from "./lists";
import type { LiveList, Paged } from "./lists";
import { Queue, workOn } from "./queue";

export class Needs {
  readonly waiting: LiveList<Run>;
  readonly unread: LiveList<Run>;
  readonly working: LiveList<Run>;
  readonly work: Queue<WorkSummary>;
  /** The open ones: those that wait for approval, and those in the host's outbox. */
  readonly plans: Queue<PlanView>;

  constructor(private readonly host: Host) {
    this.waiting = runsOn(host, { filter: "waiting" });
    this.unread = runsOn(host, { filter: "unread" });
    this.working = runsOn(host, { filter: "working" });
    this.work = workOn(host, "waiting");
    this.plans = new Queue(host, (cursor) => host.call("outbox.list", { cursor, limit: PAGE_ITEMS }));
    for (const list of this.lists) list.start();
  }

  get lists(): (Paged<unknown> & { start: () => void })[] {
    return [this.waiting, this.unread, this.working, this.work, this.plans];
  }

  /** An interrupted run stays unread until it is resumed or dismissed. */
  get runs(): Run[] {
    const interrupted = (this.unread.items.value ?? []).filter((run) => run.state === "interrupted");
    return [...(this.waiting.items.value ?? []), ...interrupted];
  }

  get planned(): PlanView[] {
    return this.plans.items.value?.filter((plan) => plan.state === "planned") ?? [];
  }

  get count(): number {
    const lists = [this.host.info.value?.alerts, this.runs, this.work.items.value, this.planned];
    return lists.reduce((sum, list) => sum + (list?.length ?? 0), 0);
  }

  get hasMore(): boolean {
    return (this.waiting.next.value ?? this.work.next.value ?? this.plans.next.value) !== null;
  }
}
