// A relay's word on when a host was last there.
import { post } from "../connection/post";
import type { Presence } from "../generated/protocol";
import type { Paired } from "../pairing/pairings";
import { fromUtf8 } from "../seal/bytes";

/** Null with no relay, or when it can't tell. */
export async function lastSeen({ address, ticket }: Paired): Promise<string | null> {
  if (ticket === null) return null;
  try {
    const { bytes } = await post(`${address}/presence`, ticket);
    const { online, last_seen } = JSON.parse(fromUtf8(bytes)) as Partial<Presence>;
    return online === false && last_seen ? new Date(last_seen).toISOString() : null;
  } catch {
    return null;
  }
}
