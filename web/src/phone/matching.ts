// Finds a transcript's call among the drafts. A transcript doesn't have a request's id, so they go by what they hold.
import type { PhoneRequest } from "../generated/protocol";

function contentOf(request: PhoneRequest): string {
  // The host respells an SMS's number on its way to the phone, which can change how it starts.
  const to = request.tool === "send-sms-message" && { to: request.arguments.to.replace(/\D/g, "").slice(-7) };
  return JSON.stringify([request.tool, Object.entries({ ...request.arguments, ...to }).sort()]);
}

export function isSameRequest(one: PhoneRequest, other: PhoneRequest): boolean {
  return contentOf(one) === contentOf(other);
}
