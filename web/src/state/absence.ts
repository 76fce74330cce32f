// Why a host can't be reached, in the owner's words.
import { inApp } from "../android/bridge";
import { isLoopback } from "../pairing/code";
import { ago } from "../text/format";
import { hasNetwork, now } from "./ambient";
import type { Host } from "./held";

/** A host that was enrolled anew looks just like one that is off. */
const LONG_MS = 10 * 60_000;

export interface Absence {
  cause: "device" | "host" | "refused";
  title: string;
  detail: string;
  isLong?: boolean;
}

/** Null unless it is offline. */
export function absenceOf({ connection, pairing, label, lastSeen }: Host): Absence | null {
  if (connection.reach.value !== "offline") return null;
  const waits = "Messages will wait.";
  if (!pairing) return { cause: "host", title: "Offline.", detail: waits };
  // The page in the Android app has no network of its own to go by.
  if (!inApp && !hasNetwork.value && (pairing.ticket !== null || !isLoopback(new URL(pairing.address).hostname))) {
    return { cause: "device", title: "This device is offline.", detail: waits };
  }
  if (connection.trouble.value === "refused") {
    return {
      cause: "refused",
      title: "The relay refuses this browser.",
      detail: `Its access to ${label.value} may have been revoked.`,
    };
  }
  const detail = lastSeen.value ? `Last seen ${ago(lastSeen.value, now.value).replace("Just", "just")}.` : waits;
  const title = `${label.value} ${connection.trouble.value === "away" ? "is offline" : "can't be reached"}.`;
  return { cause: "host", title, detail, isLong: !lastSeen.value || now.value - Date.parse(lastSeen.value) > LONG_MS };
}
