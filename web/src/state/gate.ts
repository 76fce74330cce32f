// Opens the app: takes a link or a pairing code out of the address, takes up the hosts, and wakes them.
import { effect, signal } from "@preact/signals";
import { inApp, onAppEvent } from "../android/bridge";
import { explain } from "../connection/connection";
import { redeem } from "../connection/redeem";
import type { RpcError } from "../generated/protocol";
import { parseLink } from "../pairing/code";
import type { Invite } from "../pairing/code";
import { lendingChanged } from "../phone/switches";
import { hosts } from "./host";
import { ownHost, revokedBy, takeUpPairings, takeUpToken } from "./hosts";
import { PAIR } from "./routes";
import { recall, remember } from "./storage";

export const gate = signal<"opening" | "redeeming" | "open">("opening");
export const linkProblem = signal<RpcError | null>(null);
/** From a pairing link. Nothing is done with it until the owner says so, and it outlasts a reload of this tab. */
export const invite = signal(location.hash === PAIR ? (recall("invite", "sessionStorage") as Invite | null) : null);

/** The key of the host that this page has just paired with, until the owner says whether it may use this device. */
export const justPaired = signal<string | null>(null);

/** A one-time link's code, held until it is clear whether this browser is in already. */
const spareCode = signal<string | null>(null);

export function openGate(): void {
  takeSecret();
  takeUpToken();
  void takeUpPairings().then(() => (gate.value = "open"));
  effect(spendCode);
  effect(() => void remember("invite", invite.value, "sessionStorage"));

  addEventListener("hashchange", () => takeSecret() && ownHost()?.connection.wake());
  // Another tab may have used a link, sent a message, paired, or forgotten a host.
  addEventListener("storage", ({ key }) => {
    takeUpToken();
    if (key?.includes(".outbox.")) hosts.peek().forEach((host) => host.outbox.reread());
    if (key === null || key.endsWith(".pairings")) void takeUpPairings();
    if (key === null || key.includes(".lent.")) lendingChanged();
  });
  onAppEvent((told) => {
    if (told.event === "changed") void takeUpPairings();
    if (told.event === "open" && /^#(\/|pair=)/.test(told.hash)) location.hash = told.hash;
  });
  addEventListener("online", () => hosts.peek().forEach((host) => host.connection.renew()));
  const { connection: network } = navigator as { connection?: EventTarget };
  network?.addEventListener("change", () => hosts.peek().forEach((host) => host.connection.wake()));
  document.addEventListener("visibilitychange", () =>
    hosts.peek().forEach((host) => {
      if (document.hidden) return host.noteContact();
      host.connection.wake();
      // The owner may be back from installing an agent, which the host has no way to announce.
      if (host.connection.reach.peek() === "online") void host.refresh();
    }),
  );
}

function takeSecret(): boolean {
  const code = /^#link=(.*)$/.exec(location.hash)?.[1];
  const given = parseLink(location.hash, inApp ? "" : location.origin);
  if (code === undefined && !given) return false;
  history.replaceState(history.state, "", given ? `/${PAIR}` : "/#/");
  invite.value = given;
  spareCode.value = code ?? null;
  return true;
}

function spendCode(): void {
  const [code, own] = [spareCode.value, ownHost()];
  if (code === null || gate.value !== "open" || (own && own.connection.reach.value !== "online")) return;
  spareCode.value = null;
  if (!own) void enterWithLink(code);
}

async function enterWithLink(code: string): Promise<void> {
  gate.value = "redeeming";
  try {
    const token = await redeem(code);
    remember("token", token);
    takeUpToken(token);
    linkProblem.value = revokedBy.value = null;
  } catch (thrown) {
    linkProblem.value = explain(thrown);
  }
  gate.value = "open";
}
