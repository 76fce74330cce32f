// One saved task: what it does, when, what it may reach, and what came of it.
import type { Task } from "../../generated/protocol";
import { call } from "../../state/host";
import { useRuns } from "../../state/lists";
import { hasEnded } from "../../state/membership";
import { useTask } from "../../state/records";
import { replace, useWhileShown } from "../../state/router";
import { to } from "../../state/routes";
import { Button } from "../../ui/Button";
import { Icon } from "../../ui/Icon";
import { PagedRows } from "../../ui/Lists";
import { ActionProblem, QueryProblem } from "../../ui/Problem";
import { RunRow } from "../../ui/RunRow";
import { Screen, Section } from "../../ui/Screen";
import { ConfirmSheet, useToggle } from "../../ui/Sheet";
import { Loading } from "../../ui/States";
import { Hindrances } from "../phone/parts";
import { History } from "./History";
import { Holdup } from "./Holdup";
import { Draft, Plan } from "./Plan";
import { SignOut } from "./SignOut";
import { useStart } from "./start";
import { Terms, When } from "./TaskFacts";
import { TriggerAlerts } from "./TriggerAlerts";
import { Webhook } from "./Webhook";

export function TaskScreen({ id }: { id: string }) {
  const query = useTask(id);
  const task = query.value;
  const deleting = useToggle();
  const whileShown = useWhileShown();
  const remove = async () => {
    await call("task.delete", { id });
    whileShown(() => replace(to.tasks));
  };
  return (
    <Screen
      title={task?.title ?? "Task"}
      parent={to.tasks}
      actions={task && <Button look="quiet" icon="trash" label="Delete" onClick={deleting.open} />}
    >
      <QueryProblem query={query} />
      {task ? <Overview task={task} /> : !query.error && <Loading />}
      <ConfirmSheet title="Delete this task?" verb="Delete task" toggle={deleting} act={remove}>
        Its runs stay in the history.
      </ConfirmSheet>
    </Screen>
  );
}

function Overview({ task }: { task: Task }) {
  const [starting, start] = useStart(task.id);
  const list = useRuns({ task_id: task.id });
  const drafting = list.items.value?.find((run) => run.planning && !hasEnded(run));
  return (
    <>
      <Draft task={task} drafting={drafting} />
      <Holdup task={task} />
      <TriggerAlerts task={task} />
      {(task.triggers.sms ?? task.triggers.notification) && <Hindrances triggers={task.triggers} />}
      <div class="stack">
        <div class="card prompt" tabIndex={0}>
          <p class="eyebrow">Prompt</p>
          {task.prompt}
        </div>
        <div class="actions fill">
          <a class="button plain" href={to.editTask(task.id)}>
            <Icon name="edit" />
            Edit
          </a>
          <Button look="primary" icon="play" busy={starting.busy} onClick={start}>
            Run now
          </Button>
        </div>
        <ActionProblem action={starting} />
      </div>
      <When task={task} />
      <History task={task} />
      {task.triggers.webhook && <Webhook id={task.id} />}
      <Plan task={task} drafting={drafting} />
      <Terms task={task} />
      <SignOut task_id={task.id} />
      <Section title="Runs">
        <PagedRows
          list={list}
          none="This task hasn't run yet."
          row={(run) => (
            <li key={run.id}>
              <RunRow run={run} withCost />
            </li>
          )}
        />
      </Section>
    </>
  );
}
