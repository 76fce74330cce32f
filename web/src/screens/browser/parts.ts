// The screens of the agents' browser and its passwords, none of which is in the first load.
import { to } from "../../state/routes";
import { later, laterScreen } from "../../ui/Later";

export const BrowserScreen = laterScreen(
  "Browser and passwords",
  () => to.settings,
  async () => (await import("./BrowserScreen")).BrowserScreen,
);
export const SecretCard = later(async () => (await import("./SecretCard")).SecretCard);
export const PageView = later(async () => (await import("./PageView")).PageView);
export const LoginChoices = later(async () => (await import("./LoginChoices")).LoginChoices);
