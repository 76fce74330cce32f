// A work item as the form holds it while it is being typed.
import type { Risk, WorkSpec } from "../../generated/protocol";
import type { Crew } from "./Crew";

export interface ItemForm extends Crew {
  project: string;
  title: string;
  goal: string;
  risk: Risk;
  write: string;
  create: string;
  modify: string;
  delete: string;
  read: string;
  checks: string;
}

export const BLANK_ITEM: ItemForm = {
  project: "",
  title: "",
  goal: "",
  risk: "R2",
  write: "",
  create: "",
  modify: "",
  delete: "",
  read: "",
  checks: "",
  agent: "",
  reviewer: "",
};

export function lines(text: string): string[] {
  return [...new Set(text.split("\n").map((line) => line.trim()))].filter(Boolean);
}

export function itemSpecOf(form: ItemForm): WorkSpec {
  return {
    title: form.title.trim(),
    goal: form.goal.trim() || undefined,
    risk: form.risk,
    priority: 0,
    write: lines(form.write),
    create: lines(form.create),
    modify: lines(form.modify),
    delete: lines(form.delete),
    read: lines(form.read),
    checks: lines(form.checks),
    depends_on: [],
    allowed_actions: [],
    forbidden_actions: [],
  };
}

export const BOUNDARY = {
  label: "Paths to change",
  hint: "A file, folder or glob on each line. With none, it may change all that isn't protected.",
};
