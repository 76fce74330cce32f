// What a change on the feed does to a list that is sorted newest first.
import type { FeedItem, ListRuns, Run, Task } from "../generated/protocol";

export interface Listed {
  id: string;
  created_at: string;
}

/** `belongs` is null where only the host can tell, as for a search. */
export type Update<T> = { id: string; belongs: false } | { id: string; belongs: true | null; item: T };

function isWorking(run: Run): boolean {
  return run.state === "queued" || run.state === "running";
}

function isWaiting(run: Run): boolean {
  return run.state === "needs-confirmation" || run.state === "needs-input" || run.state === "limited";
}

export function hasEnded(run: Run): boolean {
  return !isWorking(run) && !isWaiting(run);
}

/** A limited run has let go of its work item, which another may take up. */
export function isAtWork(run: Run): boolean {
  return !hasEnded(run) && run.state !== "limited";
}

export function neverStarted(run: Run): boolean {
  return run.state === "aborted" && run.turns === 0;
}

const FILTERS = { working: isWorking, waiting: isWaiting, unread: (run: Run) => run.unread };

export function runUpdate(change: FeedItem, { filter, task_id, work_id, query }: ListRuns): Update<Run> | null {
  if (change.kind === "run-deleted") return { id: change.id, belongs: false };
  if (change.kind !== "run") return null;
  const { run } = change;
  const isOther = (task_id && run.task_id !== task_id) || (work_id && run.work?.item !== work_id);
  if (isOther || (filter && !FILTERS[filter](run))) return { id: run.id, belongs: false };
  return { id: run.id, belongs: query ? null : true, item: run };
}

export function taskUpdate(change: FeedItem): Update<Task> | null {
  if (change.kind === "task-deleted") return { id: change.id, belongs: false };
  if (change.kind !== "task") return null;
  const { task } = change;
  return task.one_off ? { id: task.id, belongs: false } : { id: task.id, belongs: true, item: task };
}

/** `whole` says that no later page exists, on which an old item would turn up by itself. */
export function applyUpdate<T extends Listed>(items: T[], update: Update<T>, whole: boolean): T[] {
  const present = items.some(({ id }) => id === update.id);
  if (update.belongs === false) return present ? items.filter(({ id }) => id !== update.id) : items;
  if (present) return items.map((item) => (item.id === update.id ? update.item : item));
  if (update.belongs === null) return items;
  const created = Date.parse(update.item.created_at);
  const place = items.findIndex((item) => Date.parse(item.created_at) <= created);
  if (place >= 0) return [...items.slice(0, place), update.item, ...items.slice(place)];
  return whole ? [...items, update.item] : items;
}
