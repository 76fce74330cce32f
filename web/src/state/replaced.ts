// The clients that this browser was before it paired again. Their own way to the host may be gone, so the new one revokes them.
import { explain } from "../connection/connection";
import type { Paired } from "../pairing/pairings";
import type { Host } from "./held";
import { recallAll, remember, scopeOf } from "./storage";

const groupOf = (host: string) => `${scopeOf(host)}replaced.`;

export function markReplaced({ host, client }: Paired): void {
  remember(groupOf(host) + client, client);
}

export function revokeReplaced(host: Host): void {
  const group = groupOf(host.key);
  host.connection.reach.subscribe((reach) => {
    if (reach !== "online") return;
    // Its own id is there if the pairing that was to replace it could not be stored.
    for (const id of (recallAll(group) as string[]).filter((id) => id !== host.pairing?.client)) {
      void host.call("clients.revoke", { id }).then(
        () => remember(group + id, null),
        (thrown: unknown) => explain(thrown).code === "not-found" && remember(group + id, null),
      );
    }
  });
}
