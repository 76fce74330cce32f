// How each state of a call of the phone is named and drawn.
import type { Code, PhoneState, RpcError } from "../generated/protocol";
import type { Look } from "../ui/RunState";

const STATES: Record<PhoneState, Look> = {
  waiting: { name: "Waiting", icon: "clock", tone: "active" },
  asking: { name: "Asking you", icon: "question", tone: "attention" },
  offered: { name: "Sent to the phone", icon: "spin", tone: "active" },
  taken: { name: "Under way", icon: "spin", tone: "active" },
  done: { name: "Done", icon: "check", tone: "good" },
  drafted: { name: "Offered as a draft", icon: "edit", tone: "good" },
  repeated: { name: "A repeat, not done again", icon: "retry", tone: "calm" },
  failed: { name: "Failed", icon: "close", tone: "bad" },
  unknown: { name: "May have been done", icon: "alert", tone: "attention" },
};

const FAILURES: Partial<Record<Code, string>> = {
  "no-phone": "No linked phone",
  "switched-off": "Switched off",
  denied: "Denied",
  unreachable: "Unreachable",
};

export function lookOf(state: PhoneState, error: RpcError | null): Look {
  return { ...STATES[state], name: (error && FAILURES[error.code]) ?? STATES[state].name };
}

export function deedTitle(deed: string): string {
  return deed.charAt(0).toUpperCase() + deed.slice(1);
}
