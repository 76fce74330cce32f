// The fields for the work items that a task makes in its git project.
import { AreaField, Field } from "../../../ui/Fields";
import { AgentChoices } from "../../compose/Pickers";
import { RiskField } from "../../work/RiskField";
import type { SavedProps } from "./form";

export function TemplateFields({ form, edit }: SavedProps) {
  const lines = (name: "boundary" | "checks", label: string, hint: string, placeholder: string) => (
    <AreaField
      label={label}
      hint={hint}
      verbatim
      placeholder={placeholder}
      value={form[name]}
      onValue={(value) => edit({ [name]: value })}
    />
  );
  return (
    <>
      {lines(
        "boundary",
        "Paths to change",
        "A file, folder or glob on each line. With none, it may change all that isn't protected.",
        "package*.json",
      )}
      <RiskField value={form.risk} onChange={(risk) => edit({ risk })} />
      {lines("checks", "Checks", "A command on each line, besides those in palfrey.toml.", "npm test")}
      <Field label="Reviewer" hint="A separate run, which can only read.">
        {(control) => (
          <select
            {...control}
            value={form.reviewer}
            onChange={(event) => edit({ reviewer: event.currentTarget.value })}
          >
            <option value="">The task's own agent</option>
            <AgentChoices chosen={form.reviewer} />
          </select>
        )}
      </Field>
    </>
  );
}
