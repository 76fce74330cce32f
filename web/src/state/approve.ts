// Gives the owner's yes. A paired browser signs each one with its own key, and so does the Android app.
import { askApp } from "../android/bridge";
import type { PlanView, Yes } from "../generated/protocol";
import { sign } from "../pairing/keys";
import type { Host } from "./held";
import { shownHost } from "./host";

export type Consent = Omit<Yes, "signature"> & { commit: string };

async function signed({ pairing }: Host, { project, id, presented, commit }: Consent): Promise<Yes> {
  if (!pairing) return { project, id, presented };
  const text = ["palfrey approval", id, commit, presented, "owner", `paired ${pairing.client}`].join("\n");
  const signature = await (pairing.keys ? sign(pairing.keys, text) : askApp("sign", { host: pairing.host, text }));
  return { project, id, presented, signature };
}

export async function approve(given: Consent[]): Promise<void> {
  const host = shownHost();
  await host.call("work.approve", { items: await Promise.all(given.map((each) => signed(host, each))) });
}

export async function approvePlans(host: Host, plans: PlanView[]): Promise<void> {
  const items = plans.map(async ({ project, item, id, presented }) => ({
    ...(await signed(host, { project, id: item, presented, commit: `plan ${id}` })),
    id,
  }));
  await host.call("outbox.approve", { items: await Promise.all(items) });
}
