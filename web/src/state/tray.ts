// Takes a notification out of the tray once its run, work item or plans have been dealt with.
import { effect } from "@preact/signals";
import type { Host } from "./held";
import type { Paged } from "./lists";
import { hasEnded } from "./membership";
import type { Needs } from "./needs";
import { canPush } from "./push";

export function keepTray(host: Host): void {
  if (!canPush) return;
  effect(() => {
    if (host.needs.lists.every((list) => list.items.value)) void Promise.allSettled([tidy(host)]);
  });
}

async function tidy({ key, needs }: Host): Promise<void> {
  const registration = await navigator.serviceWorker.getRegistration();
  for (const notification of (await registration?.getNotifications()) ?? []) {
    const [host, kind, id, part] = notification.tag.split(" ");
    if (host === key && isSettled(needs, kind, id, part)) notification.close();
  }
}

function isSettled(
  { waiting, unread, work, plans, planned }: Needs,
  kind?: string,
  id?: string,
  part?: string,
): boolean {
  const lacks = <T extends { id: string }>(list: Paged<T>, counts: (item: T) => boolean = () => true) =>
    list.next.peek() === null && !list.items.peek()?.some((item) => item.id === id && counts(item));
  if (kind === "work" && part === "plans")
    return plans.next.peek() === null && !planned.some(({ item }) => item === id);
  if (kind === "run") return lacks(waiting) && lacks(unread, hasEnded);
  return kind === "note" ? lacks(unread) : kind === "work" && lacks(work);
}
