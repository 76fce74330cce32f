// Switches pushes on and off, and sees that each paired host has the present subscription.
import { signal } from "@preact/signals";
import { inApp } from "../android/bridge";
import { explain, Refusal } from "../connection/connection";
import type { RpcError } from "../generated/protocol";
import { dropKey, hasKey, makeKey, subscription } from "../push/subscription";
import { hex, sha256, utf8 } from "../seal/bytes";
import type { Host } from "./held";
import { hosts, listClients } from "./host";
import { recall, remember, scopeOf } from "./storage";
import { worker } from "./worker";

export const canPush = !inApp && "serviceWorker" in navigator && "PushManager" in window && "Notification" in window;
export const isPushOn = signal(false);
export const pushProblem = signal<RpcError | null>(null);

export async function switchPush(on: boolean): Promise<void> {
  // First of all, since Safari asks only in answer to a tap.
  if (on && (await Notification.requestPermission()) !== "granted") throw blocked();
  const { pushManager } = await worker();
  if (on) {
    await makeKey();
    await subscription(pushManager).catch(async (thrown: unknown) => {
      await dropKey(pushManager);
      throw new Refusal("unavailable", "The browser couldn't subscribe to its push service.", explain(thrown).message);
    });
  } else await dropKey(pushManager);
  isPushOn.value = on;
  tellAll();
}

function blocked(): Refusal {
  return new Refusal("forbidden", "Notifications are blocked for this app.", "Allow them in the browser's settings.");
}

/** A host that is gone still has the old key, which is of no use once the subscription is made with another. */
export async function changePushKey(): Promise<void> {
  if (!canPush || !(await hasKey())) return;
  if (!hosts.peek().some((host) => host.pairing)) return switchPush(false);
  await makeKey();
  await subscription((await worker()).pushManager).then(tellAll, complain);
}

export function keepPushing(host: Host): void {
  if (canPush) host.connection.reach.subscribe((reach) => reach === "online" && void tell(host).catch(complain));
}

function complain(thrown: unknown): void {
  const problem = explain(thrown);
  // That is a host which has let this browser go.
  if (problem.code !== "unauthorized") pushProblem.value = problem;
}

/** One that is offline is told when it is back. */
function tellAll(): void {
  pushProblem.value = null;
  for (const host of hosts.peek()) {
    if (host.pairing && host.connection.reach.peek() === "online") tell(host).catch(complain);
  }
}

/** An endpoint or a key may change without the other, and a host shows only the endpoint. */
interface Given {
  endpoint: string;
  digest: string;
}

export async function tell(host: Host): Promise<void> {
  const name = `${scopeOf(host.key)}push`;
  isPushOn.value = await hasKey();
  if (!isPushOn.peek() && recall(name) === null) return;
  if (isPushOn.peek() && Notification.permission !== "granted") throw blocked();
  const given = recall(name) as Given | null;
  const { items, caller } = await listClients(host);
  const state = items.find(({ id }) => id === caller)?.push;
  // The browser may not know yet that its push service has dropped the subscription.
  const dead = state?.endpoint === null ? given?.endpoint : undefined;
  const wanted = await subscription((await worker()).pushManager, dead);
  pushProblem.value = null;
  const digest = hex(await sha256(utf8(JSON.stringify(wanted ?? null))));
  if (wanted && wanted.endpoint === state?.endpoint && digest === given?.digest) return;
  await host.callWhenBack("push.subscribe", { subscription: wanted });
  remember(name, wanted ? ({ endpoint: wanted.endpoint, digest } satisfies Given) : null);
  if (dead) tellAll();
}
