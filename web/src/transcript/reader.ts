// Holds one stretch of a run's transcript, moves it back and forth, and keeps it live while it reaches the end.
import { signal } from "@preact/signals";
import { explain } from "../connection/connection";
import type { Connection } from "../connection/connection";
import type { Entry, RpcError } from "../generated/protocol";
import { BUDGET, head, tail, totalWeight } from "./stretch";

export type PageEntry = Entry & { type: "page" };

interface View {
  /** Null until the first page is here. */
  entries: readonly Entry[] | null;
  /** The latest that was seen, which outlasts the stretch that held it. */
  page?: PageEntry;
  hasEarlier: boolean;
  hasLater: boolean;
  loading: boolean;
  error: RpcError | null;
}

const SHORTEST_PAUSE_MS = 60;
const MOST_PAGES_AT_ONCE = 16;
/** What one move brings: dozens of screens. Drawing them is most of what it takes. */
export const STEP = BUDGET / 4;
/** The least that opening brings. The host's short last page usually holds it, which saves a round trip. */
export const OPENING = BUDGET / 10;

export class Reader {
  readonly view = signal<View>({ entries: null, hasEarlier: false, hasLater: false, loading: false, error: null });
  private entries: Entry[] = [];
  private weight = 0;
  private unwatch: (() => void) | null = null;
  private pause?: ReturnType<typeof setTimeout>;
  private stale = false;
  private closed = false;

  /**
   * `following` says whether the owner is at the end, where old events can go without moving what they read.
   * `holdingPlace` is given each change that they ask for at the start of the stretch, and the end stays as it is meanwhile.
   */
  constructor(
    private readonly host: Pick<Connection, "call" | "watch">,
    private readonly run: string,
    private readonly following: () => boolean,
    private readonly holdingPlace: (change: () => void) => Promise<void>,
  ) {}

  latest(): Promise<void> {
    return this.load(async () => {
      const entries = await this.leadingUpTo(undefined, OPENING);
      this.detach();
      this.hold(entries);
      this.attach();
    });
  }

  earlier(): Promise<void> {
    return this.load(async () => {
      const before = this.entries[0]?.seq;
      const older = await this.leadingUpTo(before, STEP);
      // If the stretch moves on meanwhile, joining the two would leave a gap.
      const stillJoins = () => this.entries[0]?.seq === before;
      if (!stillJoins()) return;
      const kept = head(this.entries, BUDGET - totalWeight(older));
      if (kept.length < this.entries.length) this.detach();
      await this.move(kept, () => (stillJoins() ? [...older, ...this.entries] : this.entries));
    });
  }

  later(): Promise<void> {
    return this.load(async () => {
      const { newer, end } = await this.comingAfter(this.lastSeq());
      this.hold([...this.entries, ...newer]);
      if (this.lastSeq() >= end) this.attach();
      await this.move(this.entries, () => tail(this.entries, BUDGET));
    });
  }

  close(): void {
    this.closed = true;
    this.detach();
    clearTimeout(this.pause);
  }

  // One end at a time, so that the other is always there to measure the owner's place from.
  private move(withNewEnd: Entry[], withNewStart: () => Entry[]): Promise<void> {
    this.hold(withNewEnd);
    this.show({});
    return this.holdingPlace(() => {
      this.hold(withNewStart());
      this.show({});
    });
  }

  // A page can be as little as part of one streamed sentence, so it takes several to fill the screen.
  private async leadingUpTo(before: number | undefined, wanted: number): Promise<Entry[]> {
    let found: Entry[] = [];
    for (let pages = 0; pages < MOST_PAGES_AT_ONCE && totalWeight(found) < wanted; pages++) {
      const { items } = await this.host.call("taskrun.events", { run_id: this.run, before: found[0]?.seq ?? before });
      found = [...items, ...found];
      if ((items[0]?.seq ?? 1) <= 1) break;
    }
    return tail(found, STEP);
  }

  private async comingAfter(after: number): Promise<{ newer: Entry[]; end: number }> {
    const found: Entry[] = [];
    for (let pages = 1; ; pages++) {
      const page = await this.host.call("taskrun.events", { run_id: this.run, after: found.at(-1)?.seq ?? after });
      found.push(...page.items);
      const isAll = (page.items.at(-1)?.seq ?? Infinity) >= page.last_seq;
      if (isAll || pages === MOST_PAGES_AT_ONCE || totalWeight(found) >= STEP)
        return { newer: head(found, STEP), end: page.last_seq };
    }
  }

  private async load(work: () => Promise<void>): Promise<void> {
    if (this.view.peek().loading) return;
    this.view.value = { ...this.view.peek(), loading: true, error: null };
    try {
      await work();
      this.show({ loading: false });
    } catch (thrown) {
      this.view.value = { ...this.view.peek(), loading: false, error: explain(thrown) };
    }
  }

  private attach(): void {
    if (this.closed) return;
    this.unwatch ??= this.host.watch(this.run, this.lastSeq(), {
      items: (items) => {
        this.append(items);
      },
      failed: (error) => {
        this.unwatch = null;
        this.show({ error: explain(error) });
      },
    });
  }

  private detach(): void {
    this.unwatch?.();
    this.unwatch = null;
  }

  private append(items: Entry[]): void {
    const added = totalWeight(items);
    if (this.weight + added <= BUDGET) {
      this.entries.push(...items);
      this.weight += added;
    } else if (this.following()) {
      // Well under the budget, so that the first block isn't cut and parsed again for every event.
      this.hold(tail([...this.entries, ...items], BUDGET / 2));
    } else {
      this.detach();
    }
    this.stale = true;
    if (this.pause === undefined) this.refresh();
  }

  // Rests for longer than the last drawing took, which leaves the page time for the owner however fast events come.
  private refresh(): void {
    this.pause = undefined;
    if (!this.stale) return;
    const started = performance.now();
    this.show({});
    this.pause = setTimeout(() => {
      const rest = SHORTEST_PAUSE_MS + Math.min(3 * (performance.now() - started), 2000);
      this.pause = setTimeout(() => {
        this.refresh();
      }, rest);
    });
  }

  private hold(entries: Entry[]): void {
    this.entries = entries;
    this.weight = totalWeight(entries);
  }

  private lastSeq(): number {
    return this.entries.at(-1)?.seq ?? 0;
  }

  private show(change: Partial<View>): void {
    this.stale = false;
    const [known, held] = [this.view.peek().page, this.entries.findLast((entry) => entry.type === "page")];
    this.view.value = {
      ...this.view.peek(),
      page: held && held.seq > (known?.seq ?? 0) ? held : known,
      entries: [...this.entries],
      hasEarlier: (this.entries[0]?.seq ?? 1) > 1,
      hasLater: this.unwatch === null,
      ...change,
    };
  }
}
