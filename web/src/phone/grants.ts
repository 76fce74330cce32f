// A task's grants for the phone, which lie among its other allowed tools.
import type { PhoneRequest } from "../generated/protocol";

const SMS = "send-sms-message";
const TRIGGERED = "triggered";

/** An SMS is granted by its recipient instead. */
export type Tool = Exclude<PhoneRequest["tool"], typeof SMS>;

export const TOOLS: Record<Tool, string> = {
  "device-geolocation": "Read your location",
  "read-contacts": "Read your contacts",
  "read-calendar": "Read your calendar",
  "read-sms-messages": "Read your latest SMS",
  "read-notifications": "Read your notifications",
  "read-battery": "Read the battery",
  "create-contact": "Add contacts",
  "create-calendar-event": "Add calendar events",
  "send-email": "Offer email drafts",
  "send-alarm": "Ring an alarm",
  "set-ringer-mode": "Set the ringer",
};
export const TOOL_NAMES = Object.keys(TOOLS) as Tool[];

export const LEAK = "Outside text could make a run send what it reads anywhere.";

const toolOf = (grant: string) => grant.replace(/:.*/s, "").trim().toLowerCase();
const scopeOf = (grant: string) => /:(.*)/s.exec(grant)?.[1];
const isRecipient = (grant: string) => toolOf(grant) === SMS && grant.includes(":");

export function reads(tool: PhoneRequest["tool"]): boolean {
  return tool === "device-geolocation" || tool.startsWith("read-");
}

export function isForPhone(grant: string): boolean {
  return toolOf(grant) === SMS || Object.hasOwn(TOOLS, toolOf(grant));
}

export function grantOf(allow: string[], tool: Tool): "none" | "plain" | "triggered" {
  const given = allow.filter((grant) => toolOf(grant) === tool);
  if (given.some((grant) => scopeOf(grant)?.trim() === TRIGGERED)) return "triggered";
  return given.length > 0 ? "plain" : "none";
}

/** `isExposed` says that outside text can reach the task's runs. */
export function isGranted(allow: string[], tool: Tool, isExposed: boolean): boolean {
  const grant = grantOf(allow, tool);
  return grant === "triggered" || (grant === "plain" && !(isExposed && reads(tool)));
}

export function withGrant(allow: string[], tool: Tool, on: boolean, isExposed: boolean): string[] {
  const others = allow.filter((grant) => toolOf(grant) !== tool);
  return on ? [...others, isExposed && reads(tool) ? `${tool}:${TRIGGERED}` : tool] : others;
}

export function recipientsOf(allow: string[]): string[] {
  return allow.filter(isRecipient).map((grant) => scopeOf(grant) ?? "");
}

/** The lines stay as they are typed, blank ones too, until `tidied`. */
export function withRecipients(allow: string[], lines: string): string[] {
  const typed = lines === "" ? [] : lines.split("\n");
  return [...allow.filter((grant) => !isRecipient(grant)), ...typed.map((number) => `${SMS}:${number}`)];
}

export function tidied(allow: string[]): string[] {
  const trimmed = allow.map((grant) => (isRecipient(grant) ? `${SMS}:${scopeOf(grant)?.trim() ?? ""}` : grant));
  return [...new Set(trimmed)].filter((grant) => grant !== `${SMS}:`);
}

/** What needs no asking. */
export function grantsInWords(allow: string[], isExposed: boolean): string[] {
  return [
    ...TOOL_NAMES.filter((tool) => isGranted(allow, tool, isExposed)).map((tool) => TOOLS[tool]),
    ...recipientsOf(tidied(allow)).map((number) => `Send SMS to ${number}`),
  ];
}
