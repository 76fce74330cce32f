// The phone's screens, none of which is in the first load.
import { to } from "../../state/routes";
import { later, laterScreen } from "../../ui/Later";

export const PhoneScreen = laterScreen(
  "Phone",
  () => to.settings,
  async () => (await import("./PhoneScreen")).PhoneScreen,
);
export const Drafts = later(async () => (await import("./Drafts")).Drafts);
export const Alarm = later(async () => (await import("./Alarm")).Alarm);
export const DraftLink = later(async () => (await import("./Drafts")).DraftLink);
export const Hindrances = later(async () => (await import("./Hindrances")).Hindrances);
export const Hindrance = later(async () => (await import("./Hindrances")).Hindrance);
