// A task's grants of saved logins, which lie among its other allowed tools.
import type { Login } from "../generated/protocol";

const TOOL = "fill-password";

/** What is left out can be anything. */
export type Scope = Partial<Login>;

export const STEERING =
  "Text from outside can reach this task, and could steer what a run does in your accounts once it is signed in.";

/** Reads a grant as the host does. Null for one of another tool. */
export function scopeOf(grant: string): Scope | null {
  const [, tool = "", scope] = /^([^:]*)(?::(.*))?$/s.exec(grant) ?? [];
  if (tool.trim().toLowerCase() !== TOOL) return null;
  if (scope === undefined) return {};
  const [, origin, username] = /^([^ ]*)(?: (.*))?$/s.exec(scope.trim()) ?? [];
  return { origin, username: username?.trim() };
}

export function isForLogins(grant: string): boolean {
  return scopeOf(grant) !== null;
}

export function grantFor({ origin, username }: Scope): string {
  if (origin === undefined) return TOOL;
  return username === undefined ? `${TOOL}:${origin}` : `${TOOL}:${origin} ${username}`;
}

export function isForEveryLogin(grant: string): boolean {
  return isForLogins(grant) && scopeOf(grant)?.origin === undefined;
}

export function inWords(grant: string): string {
  const { origin, username = "Any username" } = scopeOf(grant) ?? {};
  return origin === undefined ? "Every saved login" : `${username} at ${origin}`;
}

/** What needs no asking. */
export function loginsInWords(allow: string[]): string[] {
  const all = allow.find(isForEveryLogin);
  return (all === undefined ? allow.filter(isForLogins) : [all]).map(inWords);
}
