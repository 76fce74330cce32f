// A saved task as its editor holds it: what the composer has, and all that lets it run with nobody there.
import type {
  CreateTask,
  Overlap,
  Risk,
  Schedule,
  Task,
  Template,
  Triggers,
  UpdateTask,
} from "../../../generated/protocol";
import { entriesOf, lack, partsOf } from "../../../schedule/entries";
import type { Entry } from "../../../schedule/entries";
import { limitsComplaint, limitsFormOf, limitsOf, NO_LIMITS } from "../../../schedule/limits";
import type { LimitsForm } from "../../../schedule/limits";
import { BLANK, changesOf, formOf, specOf } from "../../compose/form";
import type { TaskForm } from "../../compose/form";

interface SavedForm extends TaskForm {
  entries: Entry[];
  /** Empty for the host's. */
  zone: string;
  overlap: Overlap;
  command: string;
  folder: string;
  webhook: boolean;
  onSms: boolean;
  senders: string;
  onNotification: boolean;
  apps: string;
  each: boolean;
  limits: LimitsForm;
  boundary: string;
  risk: Risk;
  checks: string;
  /** Empty for the task's own agent. */
  reviewer: string;
  planFirst: boolean;
}

export interface SavedProps {
  form: SavedForm;
  edit: (change: Partial<SavedForm>) => void;
}

const USUAL_RISK = "R2";

export const BLANK_SAVED: SavedForm = {
  ...BLANK,
  entries: [],
  zone: "",
  overlap: "skip",
  command: "",
  folder: "",
  webhook: false,
  onSms: false,
  senders: "",
  onNotification: false,
  apps: "",
  each: false,
  limits: limitsFormOf(NO_LIMITS),
  boundary: "",
  risk: USUAL_RISK,
  checks: "",
  reviewer: "",
  planFirst: false,
};

export function savedFormOf(task: Task): SavedForm {
  const { schedule, triggers, template } = task;
  return {
    ...formOf(task),
    entries: entriesOf(schedule),
    zone: schedule.zone ?? "",
    overlap: schedule.overlap,
    command: triggers.command ?? "",
    folder: triggers.folder ?? "",
    webhook: triggers.webhook,
    onSms: triggers.sms !== null,
    senders: triggers.sms?.join("\n") ?? "",
    onNotification: triggers.notification !== null,
    apps: triggers.notification?.join("\n") ?? "",
    each: triggers.each,
    limits: limitsFormOf(task.limits),
    boundary: template.boundary.join("\n"),
    risk: template.risk ?? USUAL_RISK,
    checks: template.checks.join("\n"),
    reviewer: template.reviewer ?? "",
    planFirst: task.plan_first,
  };
}

export function scheduleOf({ entries, zone, overlap }: SavedForm): Schedule {
  return { ...partsOf(entries), zone: zone || null, overlap };
}

const lines = (text: string) => [...new Set(text.split("\n").map((line) => line.trim()))].filter(Boolean);

export function triggersOf(form: SavedForm): Triggers {
  return {
    command: form.command.trim() || null,
    folder: form.folder.trim() || null,
    webhook: form.webhook,
    sms: form.onSms ? lines(form.senders) : null,
    notification: form.onNotification ? lines(form.apps) : null,
    each: form.each,
  };
}

const NO_TEMPLATE: Template = { boundary: [], risk: null, checks: [], reviewer: null };

function templateOf(form: SavedForm): Template {
  return {
    boundary: lines(form.boundary),
    risk: form.risk === USUAL_RISK ? null : form.risk,
    checks: lines(form.checks),
    reviewer: form.reviewer || null,
  };
}

/** `makesWork` is false where the template's fields are out of sight, and what they hold must not be sent. */
function additionsOf(form: SavedForm, makesWork: boolean) {
  return {
    schedule: scheduleOf(form),
    triggers: triggersOf(form),
    limits: limitsOf(form.limits),
    template: makesWork ? templateOf(form) : NO_TEMPLATE,
    plan_first: form.planFirst,
  };
}

export function savedSpecOf(form: SavedForm, makesWork: boolean): CreateTask {
  return { ...specOf(form), ...additionsOf(form, makesWork) };
}

/** Only what differs, so that a part that the owner left alone stays exactly as it was saved. */
export function savedChangesOf(task: Task, form: SavedForm, makesWork: boolean): UpdateTask {
  const isMoved = form.project !== (task.project ?? "") || form.inPlace !== task.in_place;
  const before = additionsOf(savedFormOf(task), makesWork || isMoved);
  const changed = Object.entries(additionsOf(form, makesWork)).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name as keyof typeof before]),
  );
  return { ...changesOf(task, form), ...Object.fromEntries(changed) };
}

/** Why the form can't be sent as it is, or null. */
export function unfinished(form: SavedForm): string | null {
  const missing = form.entries.map(lack).find(Boolean);
  return missing ? `The schedule is unfinished. ${missing}` : limitsComplaint(form.limits);
}
