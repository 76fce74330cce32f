// The fields for how and where a task works, whether it waits for confirmation, and what it may reach beyond the sandbox.
import type { Grant } from "../../generated/protocol";
import { isGit } from "../../state/host";
import { GRANTS } from "../../ui/Facts";
import { LinesField, Switch } from "../../ui/Fields";
import { AgentFields } from "./AgentFields";
import type { FormProps } from "./form";

const LISTS = [
  { name: "write", label: "Folders to write to", hint: "One path on each line.", placeholder: "~/notes" },
  { name: "read", label: "Hidden paths to read", hint: "One path on each line.", placeholder: "~/.aws" },
  { name: "env", label: "Environment variables", hint: "Names only, with spaces between.", placeholder: "NPM_TOKEN" },
] as const;

export function Options({ form, edit }: FormProps) {
  const toggle = (grant: Grant, on: boolean) =>
    edit({ grants: on ? [...form.grants, grant] : form.grants.filter((other) => other !== grant) });
  return (
    <>
      <AgentFields form={form} edit={edit} />
      {isGit(form.project) && (
        <Switch
          label="Work in place"
          hint="It changes your real files, with no checks, review or diff to approve."
          on={form.inPlace}
          onChange={(inPlace) => edit({ inPlace })}
        />
      )}
      <Switch
        label="Confirm before it starts"
        hint="The run waits in the inbox for your yes."
        on={form.confirm}
        onChange={(confirm) => edit({ confirm })}
      />
      <fieldset>
        <legend>Access beyond the sandbox</legend>
        <div class="stack">
          {(Object.keys(GRANTS) as Grant[]).map((grant) => (
            <Switch
              key={grant}
              label={GRANTS[grant].name}
              hint={GRANTS[grant].reach}
              on={form.grants.includes(grant)}
              onChange={(on) => toggle(grant, on)}
            />
          ))}
          {LISTS.map((list) => (
            <LinesField key={list.name} form={form} edit={edit} {...list} />
          ))}
        </div>
      </fieldset>
    </>
  );
}
