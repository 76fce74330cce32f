// What starts a task or started a run, in words.
import type { Source, Trigger, Triggers } from "../generated/protocol";
import { plural } from "../text/format";

export const SOURCES: Record<Source, string> = {
  schedule: "Schedule",
  command: "Command",
  folder: "Folder",
  webhook: "Webhook",
  sms: "SMS",
  notification: "Notification",
};

export function eventSources(triggers: Triggers): string[] {
  return (["command", "folder", "webhook", "sms", "notification"] as const)
    .filter((key) => triggers[key])
    .map((key) => SOURCES[key]);
}

export function hasEvents(triggers: Triggers): boolean {
  return eventSources(triggers).length > 0;
}

export function triggerName({ source, count }: Trigger): string {
  return source === "schedule" ? "Scheduled" : plural(count, "event");
}

export const HOME_CLOSED = "Text from outside can reach it, so it sees none of your home folder beyond its grants.";
