// The fields for the work items that a task makes in its git project.
import { LinesField } from "../../../ui/Fields";
import { AgentField } from "../../compose/Pickers";
import { REVIEWER } from "../../work/Crew";
import { BOUNDARY } from "../../work/form";
import { RiskField } from "../../work/RiskField";
import type { SavedProps } from "./form";

export function TemplateFields({ form, edit }: SavedProps) {
  return (
    <>
      <LinesField form={form} edit={edit} name="boundary" {...BOUNDARY} placeholder="package*.json" />
      <RiskField value={form.risk} onChange={(risk) => edit({ risk })} />
      <LinesField
        form={form}
        edit={edit}
        name="checks"
        label="Checks"
        hint="A command on each line, besides those in palfrey.toml."
        placeholder="npm test"
      />
      <AgentField
        {...REVIEWER}
        otherwise="The task's own agent"
        value={form.reviewer}
        onValue={(reviewer) => edit({ reviewer })}
      />
    </>
  );
}
