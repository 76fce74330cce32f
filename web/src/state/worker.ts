// Starts the service worker, and opens what it asks for when a notification is tapped.
import { inApp } from "../android/bridge";
import { Refusal } from "../connection/connection";
import { go } from "./router";

export function startWorker(): void {
  if (inApp || !("serviceWorker" in navigator)) return;
  navigator.serviceWorker.onmessage = ({ data }) => typeof data === "string" && data.startsWith("#/") && go(data);
  // The app works without one, and whatever needs it says so.
  addEventListener("load", () => void Promise.allSettled([worker()]));
}

export async function worker(): Promise<ServiceWorkerRegistration> {
  const { serviceWorker } = navigator;
  const known = await serviceWorker.getRegistration();
  if (known?.active) return known;
  const { installing } = await serviceWorker.register("/worker.js");
  const failure = new Promise<never>((_, reject) => {
    installing?.addEventListener("statechange", () => {
      if (installing.state === "redundant") reject(new Refusal("unavailable", "The app couldn't be stored offline."));
    });
  });
  return Promise.race([serviceWorker.ready, failure]);
}
