// How a plan is named: what it would do, and where it stands.
import type { Effect, Plan, PlanState } from "../../generated/protocol";
import { length, literal, moment } from "../../text/format";
import type { IconName } from "../../ui/Icon";
import type { Tone } from "../../ui/RunState";

export const PLAN_STATES: Record<PlanState, { name: string; step: string; tone: Tone }> = {
  planned: { name: "Needs approval", step: "Prepared", tone: "attention" },
  queued: { name: "In the outbox", step: "Queued", tone: "active" },
  sending: { name: "Sending", step: "Sending", tone: "active" },
  sent: { name: "Sent", step: "Sent", tone: "good" },
  failed: { name: "Failed", step: "Failed", tone: "bad" },
  unknown: { name: "Outcome unknown", step: "Outcome unknown", tone: "bad" },
  cancelled: { name: "Cancelled", step: "Cancelled", tone: "calm" },
};

export const EFFECT_ICONS: Record<Effect["type"], IconName> = { comment: "comment", move: "onward", create: "plus" };

export function headline(effect: Effect): string {
  switch (effect.type) {
    case "comment":
      return `Comment on ${effect.issue}`;
    case "move":
      return `Move ${effect.issue} to ${effect.to.name}`;
    case "create":
      return `Create an issue in ${effect.team}`;
  }
}

/** Enough to tell apart two plans that have one headline. */
export function gist(effect: Effect): string {
  const text = effect.type === "comment" ? effect.text : effect.type === "create" ? effect.title : "";
  return literal(text.split("\n", 1).join());
}

export function noteOf({ steps }: Plan): string | null {
  return steps.at(-1)?.note ?? null;
}

export function isOutgoing({ state }: Plan): boolean {
  return state === "queued" || state === "sending";
}

/** The host doesn't say when it will try again, only that it will. */
export function departure(plan: Plan, now: number): string | null {
  if (!isOutgoing(plan) || !plan.queueing) return null;
  const seconds = Math.ceil((Date.parse(plan.queueing.send_at) - now) / 1000);
  if (noteOf(plan) !== null) return "Will try again";
  if (plan.state === "sending") return null;
  if (seconds <= 0) return "Goes in its turn";
  return seconds <= 600 ? `Goes in ${length(seconds)}` : `Goes ${moment(plan.queueing.send_at)}`;
}
