// One run, task or work item, the linked phone or the connection to Linear, kept up to date.
import { useState } from "preact/hooks";
import type { LinearInfo, PhoneInfo, Run, Task, WorkView } from "../generated/protocol";
import { isVisible } from "./ambient";
import { useChanges, useQuery } from "./hooks";
import type { Query } from "./hooks";
import { call, reach } from "./host";
import type { ItemName } from "./routes";

/** `id` may be a prefix, as it may on the command line. */
export function useRun(id: string): Query<Run> {
  const query = useQuery(() => call("taskrun.get", { run_id: id, brief: true }), [id]);
  const [changed, setChanged] = useState<{ seq: number; run: Run } | null>(null);
  const full = query.value?.id ?? id;
  useChanges((change) => {
    if (change.kind === "run" && change.run.id.startsWith(full)) setChanged(change);
    if (change.kind === "run-deleted" && change.id.startsWith(full)) query.reload();
  });
  return query.value && changed && changed.seq > query.value.feed_seq ? { ...query, value: changed.run } : query;
}

export function useTask(id: string): Query<Task> {
  const query = useQuery(() => call("task.get", { id }), [id]);
  useChanges((change) => {
    const changed = change.kind === "task" ? change.task.id : change.kind === "task-deleted" ? change.id : null;
    if (changed?.startsWith(id)) query.reload();
  });
  return query;
}

export function useItem({ project, id }: ItemName): Query<WorkView> {
  // Whether it is stale depends on the real files, of which the feed says nothing.
  const query = useQuery(() => call("work.get", { project, id }), [project, id, isVisible.value]);
  useChanges((change) => {
    if (change.kind === "work") query.reload();
  });
  return query;
}

/** Without `check`, the host answers from its settings and asks Linear nothing. */
export function useLinear(): Query<LinearInfo> {
  const query = useQuery(() => call("linear.get", {}), []);
  useChanges(({ kind }) => kind === "host" && query.reload());
  return query;
}

export function usePhone(): Query<PhoneInfo> {
  // A host that has restarted doesn't tell its feed that the phone's line went with it.
  const query = useQuery(() => call("phone.get", {}), [reach.value === "online"]);
  useChanges(({ kind }) => (kind === "phone" || kind === "host") && query.reload());
  return query;
}
