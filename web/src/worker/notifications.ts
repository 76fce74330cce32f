// Shows each push, and acts on a tap or a button with no page open.
import { explain, Refusal } from "../connection/connection";
import { errand } from "../connection/errand";
import { pairings } from "../pairing/pairings";
import { shownFor } from "../push/notice";
import type { Shown, Tap } from "../push/notice";
import { subscription } from "../push/subscription";

declare const self: ServiceWorkerGlobalScope;

const ACTIONS = [
  { action: "confirm", title: "Confirm" },
  { action: "abort", title: "Abort" },
] as const;

/** Whatever it holds, and even with the app in view: Apple ends a subscription whose pushes show nothing. */
export async function onPush(text: string): Promise<void> {
  const known = await pairings.all().catch(() => []);
  await show(shownFor(text, new Map(known.map(({ host, name }) => [host, name]))));
}

function show({ title, body, tag, tap }: Shown): Promise<void> {
  const options = { body, tag, renotify: true, data: tap, actions: tap.confirms ? ACTIONS : [] };
  return self.registration.showNotification(title, { ...options, icon: "/icon-192.png", badge: "/badge.png" });
}

export async function onTap(notification: Notification, action: string): Promise<void> {
  const { address, confirms } = notification.data as Tap;
  notification.close();
  if (!confirms || (action !== "confirm" && action !== "abort")) return open(address);
  try {
    if ((await decide(confirms, action)) === "done") return;
    // A browser lets a window open only soon after the tap.
    const body = "An event started it. Tap to read that before you confirm.";
    await open(address).catch(() => show({ title: notification.title, body, tag: notification.tag, tap: { address } }));
  } catch (thrown) {
    const body = `${explain(thrown).message} Tap to see how the run stands.`;
    await show({ title: `Couldn't ${action}: ${notification.title}`, body, tag: notification.tag, tap: { address } });
  }
}

async function decide(
  { host, run }: NonNullable<Tap["confirms"]>,
  action: "confirm" | "abort",
): Promise<"done" | "unread"> {
  const pairing = await pairings.get(host);
  if (!pairing) throw new Refusal("unauthorized", "This browser is no longer paired with that host.");
  return errand(pairing, async (connection) => {
    // An old notification's Abort must not stop a run that was confirmed elsewhere.
    const { state, trigger } = await connection.call("taskrun.get", { run_id: run, brief: true });
    if (state !== "needs-confirmation") throw new Refusal("settled", "It no longer waits for confirmation.");
    // A yes covers the event's text, which a stranger may have written and no notification shows.
    if (action === "confirm" && trigger && trigger.source !== "schedule") return "unread";
    // The same id for a second tap, which the host then takes as a repeat.
    await connection.call(`taskrun.${action}`, { run_id: run }, `${pairing.client}-${action}-${run}`);
    return "done";
  });
}

async function open(address: string): Promise<void> {
  const [page] = await self.clients.matchAll({ type: "window" });
  page?.postMessage(address);
  await (page ? page.focus() : self.clients.openWindow(`/${address}`));
}

/** A host that misses this is told when the app next opens. */
export async function resubscribe(): Promise<void> {
  const fresh = await subscription(self.registration.pushManager);
  const told = (await pairings.all()).map((pairing) =>
    errand(pairing, (connection) => connection.call("push.subscribe", { subscription: fresh })),
  );
  await Promise.allSettled(told);
}
