// All that this browser keeps of the hosts that it has paired with.
import type { Admission } from "../generated/protocol";
import { database } from "../state/database";
import type { Keys } from "./keys";

export interface Pairing extends Admission {
  address: string;
  keys: Keys;
}

/** As much as the page knows of any pairing. In the Android app it has no keys. */
export type Paired =
  Pairing | (Pick<Pairing, "host" | "name" | "client" | "address" | "ticket"> & { keys?: undefined });

const GROUP = "pairing.";

export const pairings = {
  all: () => database.getAll<Pairing>(GROUP),
  get: (host: string) => database.get<Pairing>(GROUP + host),
  save: (pairing: Pairing) => database.put(GROUP + pairing.host, pairing),
  delete: (host: string) => database.delete(GROUP + host),
};
