// The phone's screens, none of which is in the first load.
import { to } from "../../state/routes";
import { later } from "../../ui/Later";
import { Screen } from "../../ui/Screen";

export const PhoneScreen = later(
  async () => (await import("./PhoneScreen")).PhoneScreen,
  (problem) => (
    <Screen title="Phone" parent={to.settings}>
      {problem}
    </Screen>
  ),
);
export const Drafts = later(async () => (await import("./Drafts")).Drafts);
export const Alarm = later(async () => (await import("./Alarm")).Alarm);
export const DraftLink = later(async () => (await import("./Drafts")).DraftLink);
export const Hindrances = later(async () => (await import("./Hindrances")).Hindrances);
export const Hindrance = later(async () => (await import("./Hindrances")).Hindrance);
