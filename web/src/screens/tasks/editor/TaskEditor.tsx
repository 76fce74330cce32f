// The form that makes a saved task or changes one.
import { useState } from "preact/hooks";
import { PROMPT_BYTES } from "../../../generated/protocol";
import type { Task } from "../../../generated/protocol";
import type { Host } from "../../../state/held";
import { useAction } from "../../../state/hooks";
import { isGit, shownHost } from "../../../state/host";
import { useTask } from "../../../state/records";
import { back, replace, useWhileShown } from "../../../state/router";
import { to } from "../../../state/routes";
import { useDraft } from "../../../state/draft";
import { overLimit } from "../../../text/format";
import { Button } from "../../../ui/Button";
import { AreaField, Complaint, submitting, Switch, TextField } from "../../../ui/Fields";
import { ActionProblem, QueryProblem } from "../../../ui/Problem";
import { Screen } from "../../../ui/Screen";
import { Empty, Loading } from "../../../ui/States";
import { AgentPicker, chosenAgent, ProjectNote, ProjectPicker } from "../../compose/Pickers";
import { Advanced } from "./Advanced";
import { BLANK_SAVED, savedChangesOf, savedFormOf, savedSpecOf, unfinished } from "./form";
import { ScheduleFields } from "./ScheduleFields";

export function NewTaskScreen() {
  return (
    <Screen title="New task" parent={to.tasks}>
      <Editor />
    </Screen>
  );
}

export function EditTaskScreen({ id }: { id: string }) {
  const query = useTask(id);
  return (
    <Screen title="Edit task" parent={to.task(id)}>
      <QueryProblem query={query} />
      {query.value ? <Editor task={query.value} /> : !query.error && <Loading />}
    </Screen>
  );
}

function Editor({ task }: { task?: Task }) {
  const [form, edit, discard] = useDraft(`task.${task?.id ?? "new"}`, task ? savedFormOf(task) : BLANK_SAVED);
  const [unplanned, setUnplanned] = useState<Task | null>(null);
  const [tried, setTried] = useState(false);
  const saving = useAction();
  const planning = useAction();
  const whileShown = useWhileShown();
  const complaint = overLimit(form.prompt, PROMPT_BYTES);
  const ready = form.prompt.trim() !== "" && complaint === null;
  const makesWork = isGit(form.project) && !form.inPlace;

  const cancel = () => {
    discard();
    back(task ? to.task(task.id) : to.tasks);
  };
  const show = ({ id }: Task) => whileShown(() => (task ? back(to.task(id)) : replace(to.task(id))));
  const host = shownHost();
  const save = async () => {
    const saved = task
      ? await host.call("task.update", savedChangesOf(task, form, makesWork))
      : await host.call("task.create", savedSpecOf({ ...form, agent: chosenAgent(form) }, makesWork));
    discard();
    if (!saved.plan_first || saved.plan !== "" || saved.draft !== null) return show(saved);
    // An action of its own, so that trying again doesn't make the task twice.
    setUnplanned(saved);
    planning.run(() => draftOnce(host, saved).then(() => show(saved)));
  };
  const submit = () => {
    setTried(true);
    if (ready && unfinished(form) === null) saving.run(save);
  };

  if (unplanned) {
    if (!planning.error) return <Loading />;
    return (
      <>
        <Empty icon="tasks" title="Saved, but no plan is being drafted">
          <a href={to.task(unplanned.id)}>Open the task</a>
        </Empty>
        <ActionProblem action={planning} />
      </>
    );
  }
  return (
    <form class="stack loose" noValidate onSubmit={submitting(submit)}>
      <div class="card padded">
        <AreaField
          label="Prompt"
          rows={4}
          placeholder="What should the agent do each time?"
          value={form.prompt}
          onValue={(prompt) => edit({ prompt })}
        />
        <Complaint text={complaint} />
        <div class="composer-bar">
          <AgentPicker form={form} edit={edit} />
          <ProjectPicker form={form} edit={edit} />
        </div>
        <ProjectNote form={form} />
        <TextField
          label="Title"
          hint="Left empty, it is the start of the prompt."
          value={form.title}
          onValue={(title) => edit({ title })}
        />
        <Switch
          label="Draft a plan first"
          hint="The agent proposes one, and nothing starts by itself until you have saved it."
          on={form.planFirst}
          onChange={(planFirst) => edit({ planFirst })}
        />
      </div>
      <ScheduleFields form={form} edit={edit} id={task?.id} />
      <Advanced form={form} edit={edit} makesWork={makesWork} isHomeClosed={task?.standing.home_closed ?? false} />
      <div class="dock stack">
        <Complaint text={tried ? unfinished(form) : null} />
        <ActionProblem action={saving} />
        <div class="actions fill">
          <Button onClick={cancel}>Cancel</Button>
          <Button look="primary" busy={saving.busy} disabled={!ready}>
            Save task
          </Button>
        </div>
      </div>
    </form>
  );
}

/** Saving again while the agent is still drafting must not pay for a second draft. */
async function draftOnce(host: Host, { id }: Task): Promise<void> {
  const open = (["working", "waiting"] as const).map((filter) => host.call("taskrun.list", { task_id: id, filter }));
  const runs = (await Promise.all(open)).flatMap((page) => page.items);
  if (!runs.some((run) => run.planning)) await host.call("task.plan", { id });
}
