// The part of Linear's API that the stand-in answers.
import { defaultFieldResolver } from "graphql";
import { invalid } from "./errors.mjs";
import * as workspace from "./workspace.mjs";

// Ignoring an argument would let a test pass on an answer that Linear would not give.
function only(given, known) {
  const other = Object.keys(given).find((name) => !known.includes(name));
  if (other) throw new Error(`The stand-in does not implement "${other}"`);
  return given;
}

const COMPARE = {
  eq: (value, wanted) => value === wanted,
  eqIgnoreCase: (value, wanted) => value.toLowerCase() === wanted.toLowerCase(),
  in: (value, wanted) => wanted.includes(value),
  nin: (value, wanted) => !wanted.includes(value),
};
const TEAM_FILTER = { key: ["eq", "eqIgnoreCase"] };
const ISSUE_FILTER = { team: TEAM_FILTER, state: { type: ["in", "nin"] } };

function matcher(filter, known) {
  const isLeaf = Array.isArray(known);
  const tests = Object.entries(only(filter ?? {}, isLeaf ? known : Object.keys(known)))
    .filter(([, wanted]) => wanted !== null)
    .map(([name, wanted]) => {
      if (isLeaf) return (value) => COMPARE[name](value, wanted);
      const inner = matcher(wanted, known[name]);
      return (value) => inner(value[name]);
    });
  return (value) => tests.every((test) => test(value));
}

// A cursor holds a place in the order and not an item, so it outlives a change to the item that it came from.
const cursors = new Map();

function page(items, args, rankOf = (item) => items.indexOf(item)) {
  const { first, after = null } = only(args, ["first", "after"]);
  const size = first ?? 50;
  if (size < 1 || size > 250) throw invalid("Argument Validation Error", "first must be from 1 to 250.");
  if (after !== null && !cursors.has(after)) throw invalid("Invalid cursor");
  const rest = items.filter((item) => after === null || rankOf(item) > cursors.get(after));
  const nodes = rest.sort((one, other) => rankOf(one) - rankOf(other)).slice(0, size);
  const edges = nodes.map((node) => {
    const cursor = Buffer.from(`${node.id} ${rankOf(node)}`).toString("base64url");
    cursors.set(cursor, rankOf(node));
    return { node, cursor };
  });
  const ends = { startCursor: edges[0]?.cursor, endCursor: edges.at(-1)?.cursor };
  return { nodes, edges, pageInfo: { hasNextPage: rest.length > size, hasPreviousPage: after !== null, ...ends } };
}

let lastSyncId = 0;
const done = (payload) => ({ ...payload, success: true, lastSyncId: ++lastSyncId });
const ISSUE_INPUT = ["title", "description", "stateId", "priority"];

const RESOLVERS = {
  Query: {
    viewer: () => workspace.viewer,
    organization: () => workspace.organization,
    teams: ({ filter, ...args }) => page(workspace.teams.filter(matcher(filter, TEAM_FILTER)), args),
    issue: ({ id }) => workspace.issueBy(id),
    issues({ filter, includeArchived, orderBy, ...args }) {
      const shown = workspace.issues.filter((issue) => includeArchived || !issue.archivedAt);
      const rankOf = (issue) => -Date.parse(issue[orderBy ?? "updatedAt"]);
      return page(shown.filter(matcher(filter, ISSUE_FILTER)), args, rankOf);
    },
    comment: (args) => workspace.commentBy(only(args, ["id"]).id),
  },
  Mutation: {
    commentCreate: ({ input }) => done({ comment: workspace.createComment(only(input, ["id", "issueId", "body"])) }),
    issueCreate: ({ input }) => done({ issue: workspace.createIssue(only(input, ["id", "teamId", ...ISSUE_INPUT])) }),
    issueUpdate: ({ id, input }) =>
      done({ issue: workspace.updateIssue(id, only(input, ["trashed", ...ISSUE_INPUT])) }),
  },
  Team: { states: (args, team) => page(team.workflow, args) },
  Issue: { labels: (args) => page([], args) },
};

export function fieldResolver(source, args, context, info) {
  const own = RESOLVERS[info.parentType.name]?.[info.fieldName];
  if (!own && !source) throw new Error(`The stand-in does not implement "${info.fieldName}"`);
  return own ? own(args, source) : defaultFieldResolver(source, args, context, info);
}
