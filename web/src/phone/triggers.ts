// Why the linked phone can't start a task.
import type { PhoneInfo } from "../generated/protocol";

/** The capabilities that bring events. */
export type Heard = "sms-read" | "notifications";

/** Null if nothing is in the way. A phone that is only out of reach keeps its events, so that doesn't count. */
export function hindrance({ client, offer }: PhoneInfo, capability: Heard, switchName: string): string | null {
  if (!client) return "No phone is linked to this host.";
  if (!offer) return `${client.label} is linked, but has not yet said what it lends.`;
  if (offer.platform === "browser") return "The linked client is a browser, and this takes the Android app.";
  if (offer.capabilities.includes(capability)) return null;
  return `“${switchName}” is switched off on ${client.label}, or Android hasn't granted it.`;
}
