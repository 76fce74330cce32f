// Folds a stretch of events into the blocks that the transcript shows.
import type {
  Body,
  Entry,
  Notification,
  PhoneRequest,
  PhoneState,
  Question,
  RpcError,
  SandboxKind,
  SignIn,
  Usage,
} from "../generated/protocol";

export interface ToolStep {
  kind: "tool";
  seq: number;
  name: string;
  summary: string;
  /** Null when the call lies before the stretch. */
  input: Body | null;
  result: { ok: boolean; output: Body } | null;
  /** Its turn is over, so no result will come. */
  abandoned: boolean;
}

interface AsideStep {
  kind: "thinking" | "stderr" | "unknown";
  seq: number;
  body: Body;
}

export type Step = ToolStep | AsideStep;

export interface PhoneBlock {
  kind: "phone";
  seq: number;
  deed: string;
  details: string;
  /** Missing if the call is before the loaded stretch. */
  request?: PhoneRequest;
  state: PhoneState;
  error: RpcError | null;
}

interface TextBlock {
  kind: "text";
  seq: number;
  /** The number of its last event. */
  last: number;
  text: string;
}

export type Block = { seq: number } & (
  | { kind: "message"; body: Body }
  | { kind: "turn"; version: string | null; sandbox: SandboxKind; billing: string | null }
  | TextBlock
  | { kind: "steps"; steps: Step[] }
  | { kind: "notification"; notification: Notification }
  | { kind: "notice" | "warning"; text: string; times: number }
  | { kind: "setback" | "work"; text: string }
  | { kind: "question"; question: Question }
  | PhoneBlock
  | { kind: "fill"; signIn: SignIn; error: RpcError | null }
  | { kind: "usage"; usage: Usage }
);

/** `atEnd` is false when the transcript goes on after this stretch. */
export function fold(entries: readonly Entry[], atEnd = true): Block[] {
  const blocks: Block[] = [];
  const calls = new Map<string, ToolStep>();
  // What a further piece would continue. Standard error arrives in between, and must not split a sentence.
  let open: { text?: TextBlock; thinking?: AsideStep; stderr?: AsideStep } = {};

  const addStep = <S extends Step>(step: S): S => {
    const last = blocks.at(-1);
    if (last?.kind === "steps") last.steps.push(step);
    else blocks.push({ kind: "steps", seq: step.seq, steps: [step] });
    return step;
  };
  const addBlock = (block: Block) => {
    open = {};
    blocks.push(block);
  };
  const phoneCall = (number: number | null) =>
    blocks.findLast((block): block is PhoneBlock => block.kind === "phone" && block.seq === number);
  const endTurn = () => {
    for (const call of calls.values()) call.abandoned = true;
    calls.clear();
  };

  for (const entry of entries) {
    const { seq } = entry;
    switch (entry.type) {
      case "text":
        if (!open.text || entry.starts) blocks.push((open.text = { kind: "text", seq, last: seq, text: "" }));
        open.text.text += entry.text;
        open.text.last = seq;
        break;
      case "thinking":
      case "stderr": {
        const step = entry.type === "thinking" && entry.starts ? undefined : open[entry.type];
        if (step) step.body.text += entry.text;
        else open[entry.type] = addStep({ kind: entry.type, seq, body: { text: entry.text, stored: null } });
        break;
      }
      case "unknown":
        addStep({ kind: "unknown", seq, body: entry.raw });
        break;
      case "tool-call": {
        const { name, summary, input } = entry;
        open = {};
        calls.set(entry.id, addStep({ kind: "tool", seq, name, summary, input, result: null, abandoned: false }));
        break;
      }
      case "tool-result": {
        const result = { ok: entry.ok, output: entry.output };
        const call = calls.get(entry.id);
        if (call) call.result = result;
        else addStep({ kind: "tool", seq, name: "Result", summary: "", input: null, result, abandoned: false });
        break;
      }
      case "message":
        addBlock({ kind: "message", seq, body: entry.body });
        break;
      case "turn-started":
        endTurn();
        addBlock({ kind: "turn", seq, version: entry.agent_version, sandbox: entry.sandbox, billing: entry.billing });
        break;
      case "turn-ended":
        endTurn();
        addBlock({ kind: "usage", seq, usage: entry.usage });
        break;
      case "notification":
        addBlock({ kind: "notification", seq, notification: entry.notification });
        break;
      case "phone-call": {
        const { deed, details, request } = entry;
        addBlock({ kind: "phone", seq, deed, details, request, state: "waiting", error: null });
        break;
      }
      case "phone-result": {
        const [call, { state, error }] = [phoneCall(entry.call), entry];
        if (call) Object.assign(call, { state, error });
        else addBlock({ kind: "phone", seq, deed: "an earlier call of the phone", details: "", state, error });
        break;
      }
      case "password-result":
        addBlock({ kind: "fill", seq, signIn: entry.sign_in, error: entry.error });
        break;
      case "work":
        addBlock({ kind: "work", seq, text: entry.text });
        break;
      case "notice":
      case "warning": {
        const last = blocks.at(-1);
        if (last?.kind === entry.type && last.text === entry.text) last.times += 1;
        else blocks.push({ kind: entry.type, seq, text: entry.text, times: 1 });
        break;
      }
      case "status":
        for (const block of blocks) if (block.kind === "phone" && block.state === "asking") block.state = "waiting";
        if (entry.state === "needs-input") {
          // The call's own block says all that its question does.
          const call = phoneCall(entry.question.phone_call);
          if (!call) addBlock({ kind: "question", seq, question: entry.question });
          else if (call.state === "waiting") call.state = "asking";
        }
        if (entry.state === "failed") addBlock({ kind: "setback", seq, text: entry.failure.message });
        if (entry.state === "limited") {
          dropEchoes(blocks, entry.message);
          addBlock({ kind: "setback", seq, text: entry.message });
        }
        if (entry.state === "aborted") addBlock({ kind: "setback", seq, text: "Aborted." });
        break;
      case "page":
      case "password-call":
      case "session":
        break;
    }
  }
  const first = entries.find((entry) => entry.type !== "stderr");
  const torn = first?.type === "text" && !first.starts && blocks.find(({ seq }) => seq === first.seq);
  // A stretch starts and ends between events, which is often in the middle of a line.
  if (torn && torn.kind === "text") torn.text = torn.text.slice(torn.text.indexOf("\n") + 1);
  if (!atEnd && open.text?.text.includes("\n"))
    open.text.text = open.text.text.slice(0, open.text.text.lastIndexOf("\n"));
  return blocks.flatMap(withoutAsking);
}

/** A CLI prints its usage limit as ordinary output too, just before the status that quotes it. */
function dropEchoes(blocks: Block[], message: string): void {
  const said = message.trim();
  for (let at = blocks.length - 1; at >= 0 && blocks[at]?.kind !== "turn" && said !== ""; at--) {
    const block = blocks[at];
    if (block?.kind !== "text" && block?.kind !== "notice" && block?.kind !== "warning") continue;
    if (!block.text.trimEnd().endsWith(said)) continue;
    block.text = block.text.trimEnd().slice(0, -said.length);
    if (block.text.trim() === "") blocks.splice(at, 1);
  }
}

const ASK_TOOLS = ["ask", "palfrey.ask"];

/** A question has a block of its own, so the call that asked it says something new only when it failed. */
function withoutAsking(block: Block): Block[] {
  if (block.kind !== "steps") return [block];
  const steps = block.steps.filter(
    (step) => step.kind !== "tool" || !ASK_TOOLS.includes(step.name) || step.result?.ok === false,
  );
  return steps.length === 0 ? [] : [{ ...block, steps }];
}
