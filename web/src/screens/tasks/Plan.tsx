// A task's plan, and the agent's draft of one, which counts for nothing until the owner saves it.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Run, Task } from "../../generated/protocol";
import { useAction } from "../../state/hooks";
import { call } from "../../state/host";
import { to } from "../../state/routes";
import { useDraft } from "../../state/draft";
import { hasHidden } from "../../text/hidden";
import { announce } from "../../ui/Announcer";
import { Button } from "../../ui/Button";
import { Callout } from "../../ui/Callout";
import { submitting, TextArea } from "../../ui/Fields";
import { ActionProblem } from "../../ui/Problem";
import { StateName } from "../../ui/RunState";
import { Section } from "../../ui/Screen";
import { Visible } from "../../ui/Visible";
import { lacksPlan } from "./standing";

interface Props {
  task: Task;
  /** The run that is drafting a plan now. */
  drafting: Run | undefined;
}

/** For the top of the screen, while a plan needs the owner or holds the task back. */
export function Draft({ task, drafting }: Props) {
  if (drafting) {
    return (
      <Callout tone="active" icon="edit" title="Drafting a plan">
        <p class="meta">
          <StateName run={drafting} />
          <a href={to.run(drafting.id)}>Open the run</a>
        </p>
      </Callout>
    );
  }
  if (task.draft !== null) {
    return (
      <Callout tone="attention" icon="edit" title="The agent's draft of a plan">
        <p>Change what you like. Once you save it, every run is told to follow it.</p>
        <PlanForm task={task} text={task.draft} label="Draft" name="draft">
          <DraftButton task={task} />
        </PlanForm>
      </Callout>
    );
  }
  if (!lacksPlan(task)) return null;
  return (
    <Callout tone="attention" icon="edit" title="Needs a plan">
      <p>Nothing starts this task by itself until it has one.</p>
      <div class="actions">
        <DraftButton task={task} />
      </div>
    </Callout>
  );
}

export function Plan({ task, drafting }: Props) {
  const [editing, setEditing] = useState(false);
  // Saving a plan discards the draft, so the two are never edited side by side.
  const isSettled = !drafting && task.draft === null;
  if (task.plan === "" && (!isSettled || task.plan_first)) return null;
  if (editing && isSettled) {
    return (
      <Section title="Plan">
        <PlanForm task={task} text={task.plan} label="Text of the plan" name="plan" done={() => setEditing(false)} />
      </Section>
    );
  }
  return (
    <Section title="Plan">
      {task.plan === "" ? (
        <p class="hint">None. With a plan, every run is told to follow the same steps.</p>
      ) : (
        <div class="card prompt" tabIndex={0}>
          <Visible text={task.plan} />
        </div>
      )}
      {isSettled && (
        <div class="actions">
          <Button icon="edit" onClick={() => setEditing(true)}>
            {task.plan === "" ? "Write a plan" : "Edit plan"}
          </Button>
          <DraftButton task={task} />
        </div>
      )}
    </Section>
  );
}

function DraftButton({ task }: { task: Task }) {
  const action = useAction();
  return (
    <>
      <Button icon="agent" busy={action.busy} onClick={() => action.run(() => call("task.plan", { id: task.id }))}>
        {task.plan === "" && task.draft === null ? "Draft a plan" : "Draft again"}
      </Button>
      <ActionProblem action={action} />
    </>
  );
}

interface FormProps {
  task: Task;
  text: string;
  label: string;
  name: "draft" | "plan";
  done?: () => void;
  children?: ComponentChildren;
}

function PlanForm({ task, text, label, name, done, children }: FormProps) {
  const [typed, edit, discard] = useDraft(`${name}.${task.id}`, { text, from: "" });
  // Edits of an earlier text must not hide a newer one.
  const value = typed.from === text ? typed.text : text;
  const saving = useAction();
  const close = () => {
    discard();
    done?.();
  };
  const save = (plan: string, said: string) =>
    saving.run(async () => {
      await call("task.update", { id: task.id, plan });
      close();
      announce(said);
    });
  return (
    <form class="stack" onSubmit={submitting(() => save(value, "The plan is saved."))}>
      <TextArea aria-label={label} rows={4} value={value} onValue={(next) => edit({ text: next, from: text })} />
      {hasHidden(value) && (
        <>
          <p class="complaint">It has characters that the box above doesn't show:</p>
          <div class="card prompt" tabIndex={0}>
            <Visible text={value} />
          </div>
        </>
      )}
      <ActionProblem action={saving} />
      <div class="actions">
        <Button look="primary" busy={saving.busy} disabled={name === "draft" && value.trim() === ""}>
          Save plan
        </Button>
        {children}
        <Button look="quiet" onClick={name === "draft" ? () => save(task.plan, "The draft is discarded.") : close}>
          {name === "draft" ? "Discard" : "Cancel"}
        </Button>
      </div>
    </form>
  );
}
