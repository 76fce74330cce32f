// For an item whose policy takes a paired client's approval, in a browser that isn't one.
import type { WorkView } from "../../generated/protocol";
import type { Host } from "../../state/held";
import { shownHost } from "../../state/host";
import { Callout } from "../../ui/Callout";
import { PairHere } from "../pair/PairHere";

export function lacksPairing(subject: Pick<WorkView, "needs_paired">, host = shownHost()): boolean {
  return subject.needs_paired && !host.pairing;
}

export function PairFirst({ host }: { host?: Host }) {
  return (
    <Callout tone="attention" icon="key" title="This takes a paired client">
      <p>Approve it from your phone, or give this browser a key of its own.</p>
      <PairHere host={host} />
    </Callout>
  );
}
