// What the page has been given, and the outcome of checking exactly that.
import { effect, signal } from "@preact/signals";
import { check } from "./check";
import type { Outcome } from "./check";
import { dropped } from "./given";
import type { Batch } from "./given";
import { causeOf } from "./reading";
import type { Progress } from "./reading";

export const batches = signal<Batch[]>([]);
export const keys = signal<File | null>(null);
/** The folders of the last drop that the browser would not open. */
export const refused = signal<string[]>([]);
/** Null while a check runs, so that no verdict is ever shown beside other files than its own. */
export const outcome = signal<Outcome | null>(null);
export const proof = signal<File | null>(null);
export const progress = signal<Progress | null>(null);

export function add(batch: Batch): void {
  refused.value = [];
  if (batch.files.length + batch.folders.length > 0) batches.value = [...batches.value, batch];
}

export async function addDropped(items: DataTransferItem[]): Promise<void> {
  const drop = await dropped(items);
  add(drop.batch);
  refused.value = drop.refused;
}

export function startOver(): void {
  batches.value = [];
  keys.value = null;
  refused.value = [];
}

export function startChecking(): void {
  effect(() => {
    const control = new AbortController();
    outcome.value = progress.value = null;
    void check(batches.value, keys.value, {
      stop: control.signal,
      chose: (file) => (proof.value = file),
      reads: (at) => (progress.value = at),
    })
      .catch((thrown: unknown): Outcome => ({ kind: "failed", why: `${causeOf(thrown)}.` }))
      .then((ended) => {
        if (!control.signal.aborted) outcome.value = ended;
      });
    return () => control.abort();
  });
}
