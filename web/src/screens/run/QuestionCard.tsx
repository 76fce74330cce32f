// The question that a run waits on: choices to tap, or a request for access to allow or decline.
import type { Question, Run } from "../../generated/protocol";
import { useAction } from "../../state/hooks";
import { call } from "../../state/host";
import { soon } from "../../text/format";
import { Answers } from "../../ui/Answers";
import { Button } from "../../ui/Button";
import { Callout } from "../../ui/Callout";
import { AccessFacts } from "../../ui/Facts";
import { ActionProblem } from "../../ui/Problem";
import { PermissionCard } from "./PermissionCard";
import { AgentText } from "./Transcript";

const DECLINE = "No, I decline that access. Carry on without it, or say what you can't do.";

interface Props {
  run: Run;
  question: Question;
  /** An answer is on its way to the host. */
  answered: boolean;
  send: (answer: string) => void;
}

export function QuestionCard({ run, question, answered, send }: Props) {
  const granting = useAction();
  const { access, choices } = question;
  const grant = () => granting.run(() => call("taskrun.grant", { run_id: run.id, question_id: question.id }));
  if (question.tool !== null)
    return <PermissionCard question={question} tool={question.tool} answered={answered} send={send} />;
  return (
    <Callout tone="attention" icon={access ? "key" : "question"} title={access ? "Request for access" : "Question"}>
      {question.from_message ? (
        <p>The agent is waiting for your answer to its message above.</p>
      ) : (
        <AgentText text={question.text} run={run.id} />
      )}
      {access ? (
        <>
          <dl class="facts card">
            <AccessFacts access={access} />
          </dl>
          <p class="hint">The task keeps what you allow, for its later runs too.</p>
          <div class="actions fill">
            <Button disabled={answered || granting.busy} onClick={() => send(DECLINE)}>
              Decline
            </Button>
            <Button look="primary" disabled={answered} busy={granting.busy} onClick={grant}>
              Allow
            </Button>
          </div>
          <ActionProblem action={granting} />
        </>
      ) : (
        <Answers choices={choices} disabled={answered} onAnswer={send} />
      )}
      <p class="hint">
        {!access && choices.length > 0 && "Or write your own. "}
        Open until {soon(question.expires_at)}.
      </p>
    </Callout>
  );
}
