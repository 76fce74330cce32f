// The screens and parts for Linear, none of which is in the first load.
import type { ComponentChildren } from "preact";
import { to } from "../../state/routes";
import { later } from "../../ui/Later";
import { Screen } from "../../ui/Screen";

const framed = (problem: ComponentChildren) => (
  <Screen title="Linear" parent={to.work()}>
    {problem}
  </Screen>
);

export const IssuesScreen = later(async () => (await import("./IssuesScreen")).IssuesScreen, framed);
export const IssueScreen = later(async () => (await import("./IssueScreen")).IssueScreen, framed);
export const LinearSettings = later(async () => (await import("./LinearSettings")).LinearSettings, framed);
export const ItemIssue = later(async () => (await import("./ItemIssue")).ItemIssue);
export const Proposal = later(async () => (await import("./Proposal")).Proposal);
