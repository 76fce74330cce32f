// An agent's request to use a tool, with the call exactly as it would be made.
import type { Question } from "../../generated/protocol";
import { consentOf } from "../../phone/question";
import { soon } from "../../text/format";
import { Answers } from "../../ui/Answers";
import { Callout } from "../../ui/Callout";
import { Exact } from "../../ui/Facts";
import { Visible } from "../../ui/Visible";

/** The host fences the call. Markdown would hide characters in it that the owner says yes to. */
const FENCED = /^.*\n\n(`{3,})\n([^]*)\n\1([^`]*)$/;

interface Props {
  question: Question;
  tool: string;
  answered: boolean;
  send: (answer: string) => void;
}

export function PermissionCard({ question, tool, answered, send }: Props) {
  const isPhone = question.phone_call !== null;
  return (
    <Callout
      tone="attention"
      icon={isPhone ? "phone" : "shield"}
      title={isPhone ? "Use your phone?" : "Allow this tool?"}
    >
      {isPhone ? <PhoneUse text={question.text} /> : <ToolUse text={question.text} tool={tool} />}
      <Answers choices={question.choices} leading disabled={answered} onAnswer={send} />
      <p class="hint">
        “Always” {isPhone ? "holds" : "covers every use of this tool,"} in the task's later runs too. A written reply
        denies it, unless it is a plain yes. Open until {soon(question.expires_at)}.
      </p>
    </Callout>
  );
}

function ToolUse({ text, tool }: { text: string; tool: string }) {
  const [, , input = text, remark] = FENCED.exec(text) ?? [];
  return (
    <>
      <p>
        The agent wants to use <Exact text={tool} />, with this:
      </p>
      <Input text={input} />
      {remark && <p>{remark}</p>}
    </>
  );
}

function PhoneUse({ text }: { text: string }) {
  const { asks, details, note } = consentOf(text);
  return (
    <>
      {asks && <p>{asks}</p>}
      {details && <Input text={details} />}
      {note && <p>{note.split("**").map((part, index) => (index % 2 === 0 ? part : <strong>{part}</strong>))}</p>}
    </>
  );
}

function Input({ text }: { text: string }) {
  return (
    <pre class="card prompt listing" tabIndex={0}>
      <Visible text={text} />
    </pre>
  );
}
