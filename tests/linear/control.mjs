// The routes by which a test sets the stand-in up and sees what reached it.
import { found } from "./errors.mjs";
import { addFault, clearFaults, held } from "./faults.mjs";
import { delivery } from "./webhook.mjs";
import { comments, createIssue, issueBy, issues, teams, updateIssue } from "./workspace.mjs";

export const requests = [];

const shown = ({ id, identifier, title, description, url, state }) => ({
  id,
  identifier,
  title,
  description,
  url,
  state: state.name,
});
const stateId = (team, name) =>
  found(
    team.workflow.find((state) => state.name === name),
    "WorkflowState",
  ).id;

function create({ team: key = "ENG", title, description, state = "Todo" }) {
  const team = found(
    teams.find((one) => one.key === key),
    "Team",
  );
  return createIssue({ teamId: team.id, title, description, stateId: stateId(team, state) });
}

function edit({ identifier, title, description, state, trashed }) {
  const { team } = issueBy(identifier);
  return updateIssue(identifier, { title, description, trashed, stateId: state && stateId(team, state) });
}

export const CONTROL = {
  "POST /control/issue": (given) => shown(given.identifier ? edit(given) : create(given)),
  "GET /control/state": () => ({
    issues: issues.map(shown),
    comments: comments.map(({ id, issue, body }) => ({ id, issue: issue.identifier, body })),
    requests,
    held: held.length,
  }),
  "POST /control/fault": addFault,
  "POST /control/clear": clearFaults,
  "POST /control/webhook": delivery,
};
