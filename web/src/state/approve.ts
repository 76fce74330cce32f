// Gives the owner's yes. A paired browser signs each one with its own key, and so does the Android app.
import { askApp } from "../android/bridge";
import type { Yes } from "../generated/protocol";
import { sign } from "../pairing/keys";
import { shownHost } from "./host";

export type Consent = Omit<Yes, "signature"> & { commit: string };

export async function approve(given: Consent[]): Promise<void> {
  const host = shownHost();
  const { pairing } = host;
  const items = given.map(async ({ project, id, presented, commit }): Promise<Yes> => {
    if (!pairing) return { project, id, presented };
    const lines = ["palfrey approval", id, commit, presented, "owner", `paired ${pairing.client}`];
    const text = lines.join("\n");
    const signature = await (pairing.keys ? sign(pairing.keys, text) : askApp("sign", { host: pairing.host, text }));
    return { project, id, presented, signature };
  });
  await host.call("work.approve", { items: await Promise.all(items) });
}
