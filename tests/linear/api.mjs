// Reads, validates and runs one GraphQL request.
import { executeSync, getOperationAST, getVariableValues, parse, validate } from "graphql";
import { failure } from "./errors.mjs";
import { fieldResolver } from "./resolvers.mjs";
import { schema } from "./schema.mjs";

const KEY = "lin_api_TESTKEY0123456789";

export const json = (status, value, headers) => ({
  status,
  headers: { "content-type": "application/json; charset=utf-8", ...headers },
  body: JSON.stringify(value),
});

export function refusal(authorization) {
  if (authorization === KEY) return null;
  const error = failure("Authentication required, not authenticated", "AUTHENTICATION_ERROR", "authentication error", {
    userPresentableMessage: "You need to authenticate to access this operation.",
  });
  return json(401, { errors: [error] });
}

export function prepare(body) {
  let operation, problems, request;
  try {
    const { query, variables, operationName } = JSON.parse(body);
    const [document, variableValues] = [parse(query), variables ?? {}];
    operation = getOperationAST(document, operationName);
    if (!operation) throw new Error("The document has no such operation, or several and none was named.");
    if (typeof variableValues !== "object" || Array.isArray(variableValues)) {
      throw new Error("The variables must be an object.");
    }
    problems = validate(schema, document);
    if (!problems.length) {
      problems = getVariableValues(schema, operation.variableDefinitions, variableValues).errors ?? [];
    }
    request = { schema, document, variableValues, operationName, fieldResolver };
  } catch (error) {
    problems = [error];
  }
  const errors = problems.map(({ message }) => failure(message, "GRAPHQL_VALIDATION_FAILED", "graphql error"));
  return {
    operation: operation?.name?.value ?? null,
    mutation: operation?.operation === "mutation",
    valid: !errors.length,
    run: () => (errors.length ? json(400, { errors }) : json(200, executeSync(request))),
  };
}
