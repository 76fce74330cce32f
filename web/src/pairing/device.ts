// Whether this browser can pair, found out before a code is spent on it.
import { inApp } from "../android/bridge";
import type { RpcError } from "../generated/protocol";
import { hex, random } from "../seal/bytes";
import { database } from "../state/database";
import { channelKey, newKeys, sign } from "./keys";
import type { Keys } from "./keys";

/** On an iPhone or iPad the installed app has storage of its own, and only it gets pushes. */
export function needsInstalling(): boolean {
  const { userAgent, maxTouchPoints } = navigator;
  // An iPad passes itself off as a Mac.
  const isApple = /iPhone|iPad/.test(userAgent) || (userAgent.includes("Macintosh") && maxTouchPoints > 1);
  const isInstalled = "standalone" in navigator && navigator.standalone === true;
  return isApple && !isInstalled && !matchMedia("(display-mode: standalone)").matches;
}

export async function obstacle(): Promise<RpcError | null> {
  const lack = (message: string, hint: string): RpcError => ({ code: "forbidden", message, hint });
  if (inApp) return null;
  if (!isSecureContext) {
    return lack("This page is not on HTTPS, so the browser won't make keys for it.", "Open it at an https:// address.");
  }
  const keys = await newKeys().catch(() => null);
  if (!keys) {
    return lack(
      "This browser lacks the cryptography that pairing needs.",
      "Use Chrome 137, Firefox 136, Safari 17.5 or later.",
    );
  }
  return tryStoring(keys).then(
    () => null,
    () => lack("This browser can't store its keys.", "Leave private browsing or Lockdown Mode, and allow site data."),
  );
}

async function tryStoring(keys: Keys): Promise<void> {
  const name = `trial.${hex(random(8))}`;
  await database.put(name, keys);
  const kept = await database.get<Keys>(name).finally(() => database.delete(name));
  if (!kept) throw new Error("The keys were lost.");
  await Promise.all([channelKey(kept), sign(kept, "")]);
}
