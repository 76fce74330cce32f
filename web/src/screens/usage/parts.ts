// The Usage screen, which shows nothing without the host and so is not in the first load.
import { to } from "../../state/routes";
import { laterScreen } from "../../ui/Later";

export const UsageScreen = laterScreen(
  "Usage",
  () => to.settings,
  async () => (await import("./UsageScreen")).UsageScreen,
);
