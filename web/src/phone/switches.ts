// What this browser lends to each host. Everything is off until the owner switches it on here.
import { signal } from "@preact/signals";
import type { Capability, Offer } from "../generated/protocol";
import { recall, recallAll, remember, scopeOf } from "../state/storage";

/** Storage as a signal, which is renewed when a switch or a draft changes in any tab. */
export const lent = signal({ one: recall, all: recallAll });

export function lendingChanged(): void {
  lent.value = { ...lent.peek() };
}

export function lendable(): Capability[] {
  const always: Capability[] = ["location", "alarm", "sms-send", "email", "contacts", "calendar"];
  return "getBattery" in navigator ? [...always, "battery"] : always;
}

export function switchedOn(host: string): Capability[] {
  const kept = lent.value.one(`${scopeOf(host)}lent.switches`);
  return lendable().filter((capability) => Array.isArray(kept) && kept.includes(capability));
}

export function setSwitch(host: string, capability: Capability, on: boolean): void {
  const others = switchedOn(host).filter((other) => other !== capability);
  if (!remember(`${scopeOf(host)}lent.switches`, on ? [...others, capability] : others)) {
    throw new Error("This browser's storage is full or blocked.");
  }
  lendingChanged();
}

/** Null where the browser won't say. */
export async function locationPermission(): Promise<PermissionStatus | null> {
  return navigator.permissions.query({ name: "geolocation" }).catch(() => null);
}

export async function offerFor(host: string): Promise<Offer> {
  const isBlocked = (await locationPermission())?.state === "denied";
  return {
    platform: "browser",
    capabilities: switchedOn(host).filter((capability) => capability !== "location" || !isBlocked),
    // Never guessed from the language: a wrong country would make a grant hold for another number.
    region: null,
  };
}
