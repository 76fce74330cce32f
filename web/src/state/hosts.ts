// Takes hosts up and lets them go: the one that let this browser in with a link, and those that it has paired with.
import { signal } from "@preact/signals";
import { askApp, inApp } from "../android/bridge";
import { dialBridged } from "../android/line";
import { appPairings } from "../android/pairings";
import { Refusal } from "../connection/connection";
import { errand, inTime } from "../connection/errand";
import { browserLabel } from "../connection/redeem";
import { ResumingConnection } from "../connection/resuming";
import { dialSealed } from "../connection/sealed";
import { dialSocket } from "../connection/socket";
import { parseCode } from "../pairing/code";
import type { Invite } from "../pairing/code";
import { obstacle } from "../pairing/device";
import { pair } from "../pairing/pair";
import { pairings } from "../pairing/pairings";
import type { Paired, Pairing } from "../pairing/pairings";
import { attend } from "../phone/attend";
import { database } from "./database";
import { Host } from "./held";
import { hosts } from "./host";
import { canPush, changePushKey, keepPushing } from "./push";
import { markReplaced, revokeReplaced } from "./replaced";
import { forgetAll, moveAll, recall, remember, scopeOf } from "./storage";
import { keepTray } from "./tray";

const GOODBYE_MS = 5000;
const kept = inApp ? appPairings : pairings;

/** The host that last put this browser out. */
export const revokedBy = signal<{ name: string } | null>(null);

const linkedHost = () => hosts.peek().find((host) => !host.pairing);

/** The one that serves this page, however it knows this browser. */
export function ownHost(): Host | undefined {
  return hosts.value.find(
    ({ pairing }) => !pairing || (pairing.ticket === null && pairing.address === location.origin),
  );
}

export function takeUpToken(token = recall("token")): void {
  if (typeof token !== "string" || linkedHost()) return;
  const host = new Host(new ResumingConnection(dialSocket(location.origin, token)), null);
  takeUp(host, () => {
    if (recall("token") === token) remember("token", null);
    takeUpToken();
  });
  host.info.subscribe((info) => {
    const twin = hosts.peek().find(({ key }) => key === info?.id)?.pairing;
    // If that fails, the token stays, and so nothing is lost.
    if (twin?.keys) replaceToken(host, twin).catch(reportError);
  });
}

/** Follows what is stored, which another tab may have changed. */
export async function takeUpPairings(): Promise<void> {
  // A browser that blocks storage has no pairings, and may still have a token.
  const stored: Paired[] | null = await kept.all().catch(() => null);
  if (!stored) return;
  const isHeld = ({ pairing }: Host, { client, address }: Paired) =>
    pairing?.client === client && pairing.address === address;
  for (const host of hosts.peek()) {
    if (!host.pairing || stored.some((pairing) => isHeld(host, pairing))) continue;
    letGo(host);
    if (!inApp || stored.some((pairing) => pairing.host === host.key)) continue;
    // The app has its own line, and may hear that it was revoked before the page does.
    if (!leaving.has(host)) revokedBy.value = { name: host.name.peek() };
    void clear(host.key);
  }
  for (const pairing of stored.filter((pairing) => !hosts.peek().some((host) => isHeld(host, pairing)))) {
    const host = new Host(
      new ResumingConnection(pairing.keys ? dialSealed(pairing) : dialBridged(pairing.host)),
      pairing,
    );
    takeUp(host, () => void erase(pairing));
    keepPushing(host);
    if (canPush) keepTray(host);
    revokeReplaced(host);
    if (!inApp) attend(host);
  }
}

function takeUp(host: Host, onRevoked: () => void): void {
  hosts.value = [...hosts.peek(), host].sort((a, b) => (a.key < b.key ? -1 : 1));
  host.connection.reach.subscribe((reach) => {
    // Nothing but the host's own word closes the connection of one that is still held.
    if (reach !== "closed" || !hosts.peek().includes(host)) return;
    const name = host.label.peek();
    letGo(host);
    if (leaving.has(host)) return;
    revokedBy.value = { name };
    onRevoked();
  });
}

/** Those that this browser has asked to revoke it. Whoever asked clears up. */
const leaving = new WeakSet<Host>();

function letGo(host: Host): void {
  hosts.value = hosts.peek().filter((other) => other !== host);
  host.connection.close();
}

async function tellTabs(): Promise<void> {
  remember("pairings", Date.now());
  await takeUpPairings();
}

function clear(host: string): Promise<unknown> {
  forgetAll(scopeOf(host));
  return database.deleteAll(scopeOf(host));
}

async function erase({ host, client }: Paired): Promise<void> {
  // Another tab may have paired with it anew.
  const present = await kept.get(host);
  if (present && present.client !== client) return;
  await Promise.all([present && kept.delete(host), clear(host)]);
  await tellTabs();
  void changePushKey();
}

async function sayGoodbye(host: Host): Promise<void> {
  leaving.add(host);
  if (host.connection.reach.peek() !== "online") return;
  // The host hangs up as it answers, and one that doesn't answer can't be told.
  await Promise.allSettled([inTime(host.call("clients.revoke_self", {}), host.name.peek(), GOODBYE_MS)]);
}

export async function forget(host: Host): Promise<void> {
  await sayGoodbye(host);
  if (host.pairing) await erase(host.pairing);
}

/** Resolves with the host's key. */
export async function pairWith(invite: Invite): Promise<string> {
  if (inApp) return pairApp(invite);
  const pairing = await pair(invite, browserLabel(navigator.userAgent));
  const earlier = await pairings.get(pairing.host);
  // Or one host could take another's place, and with it the messages that wait for that one.
  if (earlier && earlier.key !== pairing.key) {
    throw new Refusal("forbidden", `That host claims to be ${earlier.name}, but has another key.`);
  }
  if (earlier) markReplaced(earlier);
  const linked = linkedHost();
  if (linked?.info.peek()?.id === pairing.host) await replaceToken(linked, pairing);
  else await pairings.save(pairing).then(tellTabs);
  revokedBy.value = null;
  // Without this, a browser that is short of room may clear the keys.
  void navigator.storage.persist();
  return pairing.host;
}

async function pairApp(invite: Invite): Promise<string> {
  const before = await appPairings.all();
  const { host } = await askApp("pair", { ...invite, label: "Palfrey on Android" });
  before.filter((earlier) => earlier.host === host).forEach(markReplaced);
  await takeUpPairings();
  revokedBy.value = null;
  return host;
}

export async function pairThisBrowser(linked: Host): Promise<string> {
  const lack = await obstacle();
  if (lack) throw Refusal.from(lack);
  const { code } = await linked.call("clients.invite", { direct: true });
  return pairWith({ code: parseCode(code) ?? code, address: location.origin });
}

/** A browser on the host keeps one client there, and reaches it with no relay. */
async function replaceToken(linked: Host, pairing: Pairing): Promise<void> {
  const direct = { ...pairing, address: location.origin, ticket: null };
  await errand(direct, (connection) => connection.call("host.info", {}));
  await pairings.save(direct);
  for (const group of ["draft.", "outbox."]) moveAll(group, scopeOf(direct.host) + group);
  await database.moveAll("file.", `${scopeOf(direct.host)}file.`);
  await tellTabs();
  await sayGoodbye(linked);
  letGo(linked);
  remember("token", null);
}
