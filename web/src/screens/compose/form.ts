// A task as the composer and the task editor hold it while it is being typed.
import { isForLogins } from "../../browser/grants";
import type { Access, AgentOptions, CreateTask, Grant, Task, UpdateTask } from "../../generated/protocol";
import { isForPhone, tidied } from "../../phone/grants";

export interface TaskForm {
  prompt: string;
  title: string;
  /** Empty for the host's default. */
  agent: string;
  /** Empty for the agent's own choice. */
  model: string;
  asks: boolean;
  allow: string[];
  project: string;
  inPlace: boolean;
  confirm: boolean;
  write: string;
  read: string;
  env: string;
  grants: Grant[];
}

export interface FormProps {
  form: TaskForm;
  edit: (change: Partial<TaskForm>) => void;
}

export const BLANK: TaskForm = {
  prompt: "",
  title: "",
  agent: "",
  model: "",
  asks: false,
  allow: [],
  project: "",
  inPlace: false,
  confirm: false,
  write: "",
  read: "",
  env: "",
  grants: [],
};

export function formOf(task: Task | CreateTask): TaskForm {
  return {
    prompt: task.prompt,
    title: task.title ?? "",
    agent: task.agent ?? "",
    model: task.agent_options?.model ?? "",
    asks: task.agent_options?.ask_permission ?? false,
    allow: task.agent_options?.allow ?? [],
    project: task.project ?? "",
    inPlace: task.in_place ?? false,
    confirm: task.confirm ?? false,
    write: task.access?.write.join("\n") ?? "",
    read: task.access?.read.join("\n") ?? "",
    env: task.access?.env.join(" ") ?? "",
    grants: task.access?.grants ?? [],
  };
}

/** A grant of one of Palfrey's own tools, which holds whatever the agent. */
export function isPalfreys(grant: string): boolean {
  return isForPhone(grant) || isForLogins(grant);
}

function accessOf(form: TaskForm): Access {
  const split = (text: string, between: RegExp) =>
    [...new Set(text.split(between).map((part) => part.trim()))].filter(Boolean);
  return {
    write: split(form.write, /\n/),
    read: split(form.read, /\n/),
    env: split(form.env, /[\s,]/),
    grants: form.grants,
  };
}

function agentOptionsOf({ model, asks, allow }: TaskForm): AgentOptions {
  return { model: model.trim() || null, ask_permission: asks, allow: tidied(allow) };
}

export function specOf(form: TaskForm): CreateTask {
  return {
    prompt: form.prompt,
    title: form.title.trim() || undefined,
    agent: form.agent || undefined,
    agent_options: agentOptionsOf(form),
    project: form.project || undefined,
    in_place: form.inPlace || undefined,
    access: accessOf(form),
    confirm: form.confirm,
  };
}

/** Only what differs, so that a title taken from the prompt isn't fixed as the owner's own. */
export function changesOf(task: Task, form: TaskForm): UpdateTask {
  const before = formOf(task);
  const changed = <T>(pick: (form: TaskForm) => T) =>
    JSON.stringify(pick(form)) === JSON.stringify(pick(before)) ? undefined : pick(form);
  return {
    id: task.id,
    prompt: changed(({ prompt }) => prompt),
    title: changed(({ title }) => title.trim()),
    agent: changed(({ agent }) => agent),
    agent_options: changed(agentOptionsOf),
    project: changed(({ project }) => project),
    in_place: changed(({ inPlace }) => inPlace),
    confirm: changed(({ confirm }) => confirm),
    access: changed(accessOf),
  };
}

export function optionCount(form: TaskForm): number {
  const { write, read, env, grants } = accessOf(form);
  const switches = [form.confirm, form.inPlace, form.asks, form.model.trim()].filter(Boolean);
  return [write, read, env, grants, switches].flat().length;
}

/** Puts returned text into a box without losing what has been typed there since. */
export function rejoin(returned: string, typed: string): string {
  return typed.trim() === "" ? returned : `${returned}\n\n${typed}`;
}
