// An issue's state, in the team's own word and the tone of its type.
import type { IssueState } from "../../generated/protocol";
import { literal } from "../../text/format";
import type { Tone } from "../../ui/RunState";

export function toneOf({ type }: IssueState): Tone {
  return type === "started" ? "active" : type === "completed" ? "good" : "calm";
}

export function IssueStateName({ state }: { state: IssueState }) {
  return <span class={`state ${toneOf(state)}`}>{literal(state.name)}</span>;
}
