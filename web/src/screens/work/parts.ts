// The screen that approves several items, which shows nothing without the host and so is not in the first load.
import { to } from "../../state/routes";
import { laterScreen } from "../../ui/Later";

export const BatchScreen = laterScreen(
  "Approve together",
  () => to.work(),
  async () => (await import("./BatchScreen")).BatchScreen,
);
