// The screens of the agents' browser and its passwords, none of which is in the first load.
import { to } from "../../state/routes";
import { later } from "../../ui/Later";
import { Screen } from "../../ui/Screen";

export const BrowserScreen = later(
  async () => (await import("./BrowserScreen")).BrowserScreen,
  (problem) => (
    <Screen title="Browser and passwords" parent={to.settings}>
      {problem}
    </Screen>
  ),
);
export const SecretCard = later(async () => (await import("./SecretCard")).SecretCard);
export const PageView = later(async () => (await import("./PageView")).PageView);
export const LoginChoices = later(async () => (await import("./LoginChoices")).LoginChoices);
