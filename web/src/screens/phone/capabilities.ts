// What each capability is called, and what it comes to in the Android app and in a browser.
import type { Capability } from "../../generated/protocol";

export const CAPABILITIES: Record<Capability, { name: string; android: string; browser?: string }> = {
  location: { name: "Location", android: "Where this device is.", browser: "Where this device is." },
  contacts: {
    name: "Contacts",
    android: "Read your contacts, and add new ones.",
    browser: "New contacts, as drafts. A browser can't read yours.",
  },
  calendar: {
    name: "Calendar",
    android: "Read your events, and add new ones.",
    browser: "New events, as drafts. A browser can't read yours.",
  },
  "sms-send": {
    name: "Send SMS",
    android: "From your number, at your carrier's rates.",
    browser: "As drafts that you send yourself.",
  },
  email: { name: "Email drafts", android: "You send each yourself.", browser: "You send each yourself." },
  alarm: {
    name: "Alarm",
    android: "Full screen and loud, through Do Not Disturb.",
    browser: "Full screen, with sound where the browser allows it.",
  },
  battery: {
    name: "Battery",
    android: "Its level, and whether it charges.",
    browser: "Its level, and whether it charges.",
  },
  ringer: { name: "Ringer", android: "Set it to normal, vibrate or silent." },
  "sms-read": { name: "Incoming SMS", android: "Read the latest, and start tasks. They can hold sign-in codes." },
  notifications: { name: "Notifications", android: "Read those of other apps, and start tasks." },
};
