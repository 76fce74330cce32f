// The choice of an agent and of a project, each as a chip.
import { agentName, agents, findAgent, isGit, isUsable, projects } from "../../state/host";
import { baseName } from "../../text/paths";
import { Path } from "../../ui/Facts";
import { Field } from "../../ui/Fields";
import { Icon } from "../../ui/Icon";
import { Sheet, useToggle } from "../../ui/Sheet";
import { AddProject } from "./AddProject";
import { isPalfreys } from "./form";
import type { FormProps, TaskForm } from "./form";

/** The agent that the picker shows, which is the one to send. Empty while none is known. */
export function chosenAgent(form: Pick<TaskForm, "agent">): string {
  const usable = agents.value?.filter(isUsable) ?? [];
  const fallback = usable.find((agent) => agent.is_default) ?? usable.find((agent) => !agent.scripted) ?? usable[0];
  return form.agent || (fallback?.key ?? "");
}

export function AgentPicker({ form, edit }: FormProps) {
  const chosen = chosenAgent(form);
  const choose = (agent: string) => {
    const { takes_model, can_ask } = findAgent(agent) ?? {};
    edit({
      agent,
      ...(!takes_model && { model: "" }),
      ...(!can_ask && { asks: false, allow: form.allow.filter(isPalfreys) }),
    });
  };
  return (
    <span class="chip">
      <Icon name="agent" />
      <span class="chip-text" aria-hidden="true">
        {chosen ? agentName(chosen) : "Default agent"}
      </span>
      <select aria-label="Agent" value={chosen} onChange={(event) => choose(event.currentTarget.value)}>
        {!chosen && <option value="">Default agent</option>}
        <AgentChoices chosen={chosen} />
      </select>
    </span>
  );
}

/** Those that can run, and the one that is chosen even if it can't. */
interface AgentFieldProps {
  label: string;
  hint?: string;
  /** The name of choosing no agent, where that is a choice. */
  otherwise?: string;
  value: string;
  onValue: (agent: string) => void;
}

export function AgentField({ label, hint, otherwise, value, onValue }: AgentFieldProps) {
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <select {...control} value={value} onChange={(event) => onValue(event.currentTarget.value)}>
          {otherwise && <option value="">{otherwise}</option>}
          <AgentChoices chosen={value} />
        </select>
      )}
    </Field>
  );
}

function AgentChoices({ chosen }: { chosen: string }) {
  const usable = agents.value?.filter(isUsable) ?? [];
  return (
    <>
      {chosen && !usable.some(({ key }) => key === chosen) && (
        <option value={chosen}>{agentName(chosen) + (agents.value ? " (not installed)" : "")}</option>
      )}
      {usable.map(({ key }) => (
        <option key={key} value={key}>
          {agentName(key)}
        </option>
      ))}
    </>
  );
}

export function ProjectPicker({ form, edit }: FormProps) {
  const sheet = useToggle();
  const name = form.project ? baseName(form.project) : "No project";
  const choose = (project: string) => {
    // Leave to change the real files is given for one project.
    edit({ project, inPlace: form.inPlace && project === form.project });
    sheet.close();
  };
  const option = (path: string, title: string) => (
    <li key={path}>
      <button type="button" class="row" aria-pressed={form.project === path} onClick={() => choose(path)}>
        <span class="row-body">
          <span class="row-title">{title}</span>
          <span class="hint">{path ? <Path path={path} /> : "Each run works in a folder of its own."}</span>
        </span>
        {form.project === path && <Icon name="check" />}
      </button>
    </li>
  );
  return (
    <>
      <button type="button" class="chip" aria-haspopup="dialog" aria-label={`Project: ${name}`} onClick={sheet.open}>
        <Icon name="folder" />
        <span class="chip-text">{name}</span>
      </button>
      <Sheet title="Project" toggle={sheet}>
        <ul class="card rows">
          {option("", "No project")}
          {projects.value?.map((project) => option(project.path, project.name))}
        </ul>
        <AddProject onAdded={choose} />
      </Sheet>
    </>
  );
}

/** Says what a run will do to a git project. */
export function ProjectNote({ form }: { form: TaskForm }) {
  if (!isGit(form.project)) return null;
  return (
    <p class={`remark project-note ${form.inPlace ? "warning" : ""}`}>
      <Icon name={form.inPlace ? "alert" : "branch"} />
      {form.inPlace
        ? "Changes your real files, with no diff to approve."
        : "Works in a private checkout. You approve the diff."}
    </p>
  );
}
