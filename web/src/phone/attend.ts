// Tells a paired host what this browser lends, and hands its requests to the lender, which only a linked browser loads.
import { signal } from "@preact/signals";
import type { Errands } from "../generated/protocol";
import type { Host } from "../state/held";
import { lent, locationPermission, offerFor } from "./switches";

/** Those that ring now. Only the tab that took one has it. */
export const alarms = signal<{ id: string; from: string; title: string; description: string | null }[]>([]);

export function attend(host: Host): void {
  const { connection } = host;
  let offered = "";
  const offer = async () => {
    const wanted = await offerFor(host.key);
    if (connection.reach.peek() !== "online" || offered === JSON.stringify(wanted)) return;
    offered = JSON.stringify(wanted);
    await connection.call("phone.offer", { offer: wanted }).catch(() => (offered = ""));
  };
  const stop = lent.subscribe(() => void offer());
  void locationPermission().then((status) => status?.addEventListener("change", () => void offer()));

  let isAttending = false;
  const items = (all: Errands[]) => {
    const errands = all.at(-1);
    if (!errands?.linked) return;
    void Promise.allSettled([
      // If it can't be loaded, nothing is taken, and the host tells the agent so.
      import("./lender").then(({ serve }) => serve(host, errands)),
      // So that the worker has this build's switches when the server is away.
      import("../screens/phone/PhoneScreen"),
    ]);
  };
  connection.reach.subscribe((reach) => {
    if (reach === "closed") stop();
    if (reach !== "online") return;
    offered = "";
    void offer().then(() => {
      if (!isAttending) connection.attend({ items, failed: () => (isAttending = false) });
      isAttending = true;
    });
  });
}
