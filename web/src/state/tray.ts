// Takes a notification out of the tray once its run, work item or plans have been dealt with.
import { effect } from "@preact/signals";
import type { Page, PlanView, Run, WorkSummary } from "../generated/protocol";
import type { Host } from "./held";
import { PAGE_ITEMS } from "./lists";
import type { Paged } from "./lists";
import { hasEnded } from "./membership";

type Lists = [waiting: Page<Run>, unread: Page<Run>, work: Page<WorkSummary>, plans: Page<PlanView>];

export function keepTray(host: Host): void {
  effect(() => {
    if (host.needs.lists.every((list) => list.items.value)) void Promise.allSettled([tidy(host)]);
  });
}

async function tidy(host: Host): Promise<void> {
  const registration = await navigator.serviceWorker.getRegistration();
  const shown = (await registration?.getNotifications()) ?? [];
  const { waiting, unread, work, plans } = host.needs;
  const known: Lists = [held(waiting), held(unread), held(work), held(plans)];
  const likely = shown.filter(({ tag }) => tag.startsWith(`${host.key} `) && isSettled(known, tag));
  if (likely.length === 0) return;
  // A push can overtake the news of it, so only what the host says after the notification has shown counts.
  const fresh = await Promise.all([
    host.call("taskrun.list", { filter: "waiting", limit: PAGE_ITEMS }),
    host.call("taskrun.list", { filter: "unread", limit: PAGE_ITEMS }),
    host.call("work.list", { filter: "waiting", limit: PAGE_ITEMS }),
    host.call("outbox.list", { limit: PAGE_ITEMS }),
  ]);
  for (const notification of likely) if (isSettled(fresh, notification.tag)) notification.close();
}

function held<T>(list: Paged<T>): Page<T> {
  return { items: list.items.peek() ?? [], next: list.next.peek() };
}

function isSettled([waiting, unread, work, plans]: Lists, tag: string): boolean {
  const [, kind, id, part] = tag.split(" ");
  const lacks = <T>({ items, next }: Page<T>, counts: (item: T) => boolean) => next === null && !items.some(counts);
  const isIt = (item: { id: string }) => item.id === id;
  if (kind === "work" && part === "plans") return lacks(plans, ({ item, state }) => item === id && state === "planned");
  if (kind === "run") return lacks(waiting, isIt) && lacks(unread, (run) => isIt(run) && hasEnded(run));
  return kind === "note" ? lacks(unread, isIt) : kind === "work" && lacks(work, isIt);
}
