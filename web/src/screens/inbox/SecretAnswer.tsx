// Answers a run's question about a password or a code without leaving the inbox.
import type { Run } from "../../generated/protocol";
import type { Host } from "../../state/held";
import { Button } from "../../ui/Button";
import { HostName } from "../../ui/Hosts";
import { Sheet, useToggle } from "../../ui/Sheet";
import { SecretCard } from "../browser/parts";

export function SecretAnswer({ host, run }: { host: Host; run: Run & { state: "needs-input" } }) {
  const sheet = useToggle();
  const { question } = run;
  if (!question.secret) return null;
  return (
    <div class="row-answer">
      <Button icon="key" label={`Answer ${run.title}`} onClick={sheet.open}>
        Answer
      </Button>
      <Sheet title={run.title} toggle={sheet}>
        <HostName host={host} />
        <SecretCard host={host} run={run.id} question={question} secret={question.secret} />
      </Sheet>
    </div>
  );
}
