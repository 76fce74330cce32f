// Checks the derived schema and the webhook deliveries against Linear's own SDK.
import assert from "node:assert/strict";
import { LinearDocument } from "@linear/sdk";
import { LinearWebhookClient } from "@linear/sdk/webhooks";
import { buildSchema, parse, validate, validateSchema } from "graphql";
import { schema, sdl } from "./schema.mjs";
import { delivery } from "./webhook.mjs";
import { createIssue, teams } from "./workspace.mjs";

const problems = (query) => validate(schema, parse(query)).join("\n");

assert.equal(validateSchema(buildSchema(sdl)).join("\n"), "");

for (const name of ["Issue", "Issues", "Comment", "Teams", "Viewer", "CreateComment", "CreateIssue", "UpdateIssue"]) {
  assert.equal(problems(String(LinearDocument[`${name}Document`])), "");
}

for (const [query, problem] of [
  ['{ issue(id: "ENG-1") { headline } }', /Cannot query field "headline"/],
  ["query ($id: ID!) { issue(id: $id) { id } }", /expecting type "String!"/],
  ['mutation { issueCreate(input: { title: "A" }) { success } }', /"IssueCreateInput.teamId" of required type/],
  ["{ issue { id } }", /argument "id" of type "String!" is required/],
  ["{ issues(orderBy: UpdatedAt) { nodes { id } } }", /does not exist in "PaginationOrderBy"/],
]) {
  assert.match(problems(query), problem);
}

const { identifier } = createIssue({ teamId: teams[0].id, title: "Café" });
function verify(options) {
  const { body, signature } = delivery({ identifier, secret: "right", ...options });
  return new LinearWebhookClient("right").verify(Buffer.from(body), signature);
}
assert.equal(verify({}), true);
assert.throws(() => verify({ secret: "wrong" }), /signature/);
assert.throws(() => verify({ skew_ms: -120_000 }), /timestamp/);
