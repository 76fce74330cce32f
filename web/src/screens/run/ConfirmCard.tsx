// Shows all that a held run would do and reach, and takes the owner's yes or no.
import type { Pending, Run } from "../../generated/protocol";
import { HOME_CLOSED, triggerName } from "../../schedule/sources";
import { useAction } from "../../state/hooks";
import { agentName, call, info, isGit } from "../../state/host";
import { useTask } from "../../state/records";
import { moment } from "../../text/format";
import { partsOf } from "../../transcript/message";
import { Button } from "../../ui/Button";
import { Callout } from "../../ui/Callout";
import { AccessFacts, AgentOptionFacts, Fact, ProjectFact, WorksFact } from "../../ui/Facts";
import { ActionProblem, QueryProblem } from "../../ui/Problem";
import { Unsandboxed } from "../../ui/RunState";
import { Loading } from "../../ui/States";
import { Events, EventsFold } from "./Message";

export function ConfirmCard({ run, messages }: { run: Run; messages: Pending[] }) {
  const task = useTask(run.task_id);
  const confirming = useAction();
  const aborting = useAction();
  const params = { run_id: run.id };
  const allShown = task.value !== undefined && messages.length >= Math.max(run.pending, 1);
  return (
    <Callout tone="attention" icon="pause" title="Start this run?">
      {messages.length === 0 && <Loading />}
      {messages.map(({ number, text }) => (
        <Prompt key={number} run={run} text={text} />
      ))}
      <dl class="facts card">
        <Fact name="Agent">
          {agentName(run.agent)} {info.value?.sandbox.kind === "none" && <Unsandboxed />}
        </Fact>
        {task.value && <AgentOptionFacts task={task.value} />}
        {run.trigger && <Fact name="Trigger">{triggerName(run.trigger)}</Fact>}
        <ProjectFact project={run.project} />
        {isGit(run.project) && <WorksFact inPlace={!run.work} />}
        {task.value && <AccessFacts access={task.value.access} />}
        {run.home_closed && <Fact name="Home">{HOME_CLOSED}</Fact>}
        {run.due_at && <Fact name="Expires">{moment(run.due_at)}</Fact>}
      </dl>
      <QueryProblem query={task} />
      <div class="actions fill">
        <Button busy={aborting.busy} onClick={() => aborting.run(() => call("taskrun.abort", params))}>
          Abort
        </Button>
        <Button
          look="primary"
          disabled={!allShown}
          busy={confirming.busy}
          onClick={() => confirming.run(() => call("taskrun.confirm", params))}
        >
          Confirm
        </Button>
      </div>
      <ActionProblem action={confirming} />
      <ActionProblem action={aborting} />
    </Callout>
  );
}

/** Its events start unfolded, since the owner's yes covers them too. */
function Prompt({ run, text }: { run: Run; text: string }) {
  const { owner, events } = partsOf(text, run);
  return (
    <>
      <div class="card prompt" tabIndex={0}>
        {events === null || owner === null ? text : owner}
      </div>
      {events !== null && (
        <EventsFold startsOpen>
          <Events lines={events} />
        </EventsFold>
      )}
    </>
  );
}
