// The screens and parts for Linear, none of which is in the first load.
import { to } from "../../state/routes";
import { later, laterScreen } from "../../ui/Later";

export const IssuesScreen = laterScreen(
  "Linear",
  () => to.work(),
  async () => (await import("./IssuesScreen")).IssuesScreen,
);
export const IssueScreen = laterScreen(
  "Linear",
  () => to.work(),
  async () => (await import("./IssueScreen")).IssueScreen,
);
export const LinearSettings = laterScreen(
  "Linear",
  () => to.work(),
  async () => (await import("./LinearSettings")).LinearSettings,
);
export const ItemIssue = later(async () => (await import("./ItemIssue")).ItemIssue);
export const Proposal = later(async () => (await import("./Proposal")).Proposal);
