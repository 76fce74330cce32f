// Errors in the shape that Linear gives them.
import { GraphQLError } from "graphql";

export const failure = (message, code, type, more) =>
  new GraphQLError(message, { extensions: { code, type, ...more } });

export const invalid = (message, userPresentableMessage = message) =>
  failure(message, "INPUT_ERROR", "invalid input", { userError: true, userPresentableMessage });

export function found(entity, kind) {
  if (!entity) throw invalid(`Entity not found: ${kind}`, `Could not find referenced ${kind}.`);
  return entity;
}
