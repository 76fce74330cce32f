// What a browser does for each tool of the phone.
import type { Capability, Errand, PhoneAnswer } from "../generated/protocol";
import { announce } from "../ui/Announcer";
import { alarms } from "./attend";
import { keepDraft } from "./drafts";
import { locate } from "./location";
import { startSiren } from "./siren";

export const CAPABILITY_OF: Record<Errand["tool"], Capability> = {
  "device-geolocation": "location",
  "read-contacts": "contacts",
  "create-contact": "contacts",
  "read-calendar": "calendar",
  "create-calendar-event": "calendar",
  "send-sms-message": "sms-send",
  "send-email": "email",
  "send-alarm": "alarm",
  "read-battery": "battery",
  "set-ringer-mode": "ringer",
  "read-sms-messages": "sms-read",
  "read-notifications": "notifications",
};

interface WithBattery {
  getBattery(): Promise<{ level: number; charging: boolean }>;
}

const done = (result: Record<string, unknown>): PhoneAnswer => ({ outcome: "done", result });

/** Throws only if nothing was done. */
export async function perform(host: string, errand: Errand): Promise<PhoneAnswer> {
  switch (errand.tool) {
    case "device-geolocation": {
      const { coords, timestamp } = await locate();
      const { latitude, longitude, accuracy } = coords;
      return done({ latitude, longitude, accuracy, timestamp: withOffset(timestamp) });
    }
    case "read-battery": {
      const { level, charging } = await (navigator as unknown as WithBattery).getBattery();
      return done({ level: Math.round(level * 100), charging });
    }
    case "send-alarm":
      // Loaded first, since its screen is the only way to stop it.
      await import("../screens/phone/Alarm");
      alarms.value = [...alarms.peek(), { ...errand.arguments, id: errand.id, from: errand.title }];
      return done((await startSiren()) ? {} : { note: "It is on the screen, but the browser allowed no sound." });
    case "send-sms-message":
    case "send-email":
    case "create-contact":
    case "create-calendar-event":
      if (!keepDraft(host, errand.id, { ...errand, at: new Date().toISOString() })) {
        throw new Error("The browser's storage is full.");
      }
      announce("A draft waits in the inbox.");
      return { outcome: "drafted" };
    case "read-contacts":
      throw new Error("A browser can't read contacts. The Android app can.");
    case "read-calendar":
      throw new Error("A browser can't read the calendar. The Android app can.");
    case "set-ringer-mode":
    case "read-sms-messages":
    case "read-notifications":
      return { outcome: "switched-off" };
  }
}

function withOffset(time: number): string {
  const minutes = -new Date(time).getTimezoneOffset();
  const local = new Date(time + minutes * 60_000).toISOString().slice(0, 19);
  return local + (minutes < 0 ? "-" : "+") + new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
}
