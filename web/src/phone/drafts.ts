// The drafts that agents have offered, which wait in this browser for the owner's tap.
import { computed } from "@preact/signals";
import type { Errand } from "../generated/protocol";
import { hosts } from "../state/host";
import { remember, scopeOf } from "../state/storage";
import { lendingChanged, lent } from "./switches";

type Drafted = Extract<
  Errand,
  { tool: "send-sms-message" | "send-email" | "create-contact" | "create-calendar-event" }
>;

export type Draft = Drafted & { at: string; wasOpened?: boolean };

const groupOf = (host: string) => `${scopeOf(host)}lent.draft.`;

/** Oldest first, so that a new one doesn't move another under the owner's finger. */
export const drafts = computed(() =>
  hosts.value
    .flatMap((host) => (lent.value.all(groupOf(host.key)) as Draft[]).map((draft) => ({ host, draft })))
    .sort((one, other) => one.draft.at.localeCompare(other.draft.at)),
);

/** Returns whether there was room. Null discards. */
export function keepDraft(host: string, id: string, draft: Draft | null): boolean {
  const isKept = remember(groupOf(host) + id, draft);
  lendingChanged();
  return isKept;
}
