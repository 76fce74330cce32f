// The workspace's data, in memory, and the changes that can be made to it.
import { randomUUID } from "node:crypto";
import { found, invalid } from "./errors.mjs";

const UUID_V4 = /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/i;
const STATES = {
  Backlog: "backlog",
  Todo: "unstarted",
  "In Progress": "started",
  "In Review": "started",
  Done: "completed",
  Canceled: "canceled",
};

let last = 0;
// No two changes share a time, so that the order of a list is the same in every run.
const now = () => new Date((last = Math.max(last + 1, Date.now()))).toISOString();

export const organization = { id: randomUUID(), name: "Acme", urlKey: "acme" };
export const viewer = {
  id: randomUUID(),
  name: "Ann Owner",
  displayName: "ann",
  email: "ann@example.com",
  organization,
};
export const teams = Object.entries({ ENG: "Engineering", OPS: "Operations" }).map(([key, name]) => ({
  id: randomUUID(),
  key,
  name,
  organization,
  workflow: Object.entries(STATES).map(([name, type], position) => ({
    id: randomUUID(),
    name,
    type,
    position,
    color: "#888888",
  })),
}));
export const issues = [];
export const comments = [];

const same = (one, other) => one.toLowerCase() === other?.toLowerCase();
export const issueBy = (id) =>
  found(
    issues.find((one) => same(one.id, id) || same(one.identifier, id)),
    "Issue",
  );
export const commentBy = (id) =>
  found(
    comments.find((one) => same(one.id, id)),
    "Comment",
  );

function stateOf(team, id) {
  const state = found(
    teams.flatMap((one) => one.workflow).find((one) => same(one.id, id)),
    "WorkflowState",
  );
  if (!team.workflow.includes(state)) throw invalid("The state belongs to another team than the issue.");
  return state;
}

function newId(given, taken, kind) {
  const id = given ?? randomUUID();
  if (!UUID_V4.test(id)) throw invalid("Argument Validation Error", "id must be a UUID.");
  if (taken.some((one) => same(one.id, id))) {
    throw invalid(`conflict on insert of ${kind}`, "That id is taken.");
  }
  return id.toLowerCase();
}

function filled(text, field) {
  if (!text?.trim()) throw invalid("Argument Validation Error", `${field} must not be empty.`);
  return text;
}

export function createIssue({ id, teamId, title, description, stateId, priority }) {
  const team = found(
    teams.find((one) => same(one.id, teamId)),
    "Team",
  );
  const number = issues.filter((one) => one.team === team).length + 1;
  const [identifier, createdAt] = [`${team.key}-${number}`, now()];
  issues.push({
    id: newId(id, issues, "Issue"),
    number,
    identifier,
    title: filled(title, "title"),
    description: description ?? null,
    url: `https://linear.app/${organization.urlKey}/issue/${identifier}`,
    createdAt,
    updatedAt: createdAt,
    archivedAt: null,
    trashed: null,
    priority: priority ?? 0,
    state: typeof stateId === "string" ? stateOf(team, stateId) : team.workflow[0],
    team,
    assignee: null,
  });
  return issues.at(-1);
}

export function updateIssue(id, { title, description, stateId, priority, trashed }) {
  const issue = issueBy(id);
  const changes = { updatedAt: now() };
  if (title !== undefined) changes.title = filled(title, "title");
  if (description !== undefined) changes.description = description;
  if (stateId !== undefined) changes.state = stateOf(issue.team, stateId);
  if (priority !== undefined) changes.priority = priority ?? 0;
  if (trashed !== undefined) {
    changes.trashed = trashed || null;
    changes.archivedAt = trashed ? changes.updatedAt : null;
  }
  return Object.assign(issue, changes);
}

export function createComment({ id: given, issueId, body }) {
  const [issue, id, createdAt] = [issueBy(issueId), newId(given, comments, "Comment"), now()];
  const url = `${issue.url}#comment-${id.slice(0, 8)}`;
  comments.push({ id, issue, body: filled(body, "body"), url, createdAt, updatedAt: createdAt, user: viewer });
  return comments.at(-1);
}
