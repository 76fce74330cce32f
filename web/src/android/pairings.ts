// The hosts that the Android app has paired with. Their keys never come to the page.
import { signal } from "@preact/signals";
import type { Paired } from "../pairing/pairings";
import { askApp } from "./bridge";
import type { Way } from "./bridge";

export const ways = signal(new Map<string, Way | null>());

async function all(): Promise<Paired[]> {
  const held = await askApp("hosts", {});
  ways.value = new Map(held.map(({ host, way }) => [host, way]));
  return held.map(({ host, name, client, address }) => ({ host, name, client, address, ticket: null }));
}

export const appPairings = {
  all,
  get: async (host: string) => (await all()).find((pairing) => pairing.host === host),
  delete: (host: string) => askApp("forget", { host }),
};
