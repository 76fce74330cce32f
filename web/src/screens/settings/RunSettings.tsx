// The settings that apply to every run.
import { INSTRUCTION_BYTES } from "../../generated/protocol";
import type { Settings } from "../../generated/protocol";
import { overLimit } from "../../text/format";
import { AreaField, Complaint, Field, submitting } from "../../ui/Fields";
import { Section } from "../../ui/Screen";
import { AgentField } from "../compose/Pickers";
import { useSettingsForm } from "./saving";

export function RunSettings({ values }: { values: Settings }) {
  const saved = {
    instruction: values.standing_instruction,
    agent: values.default_agent ?? "",
    output: String(values.max_output_mib),
  };
  const { form, edit, saving, save, footer } = useSettingsForm("settings", saved, ({ instruction, agent, output }) => ({
    standing_instruction: instruction,
    default_agent: agent,
    max_output_mib: Number(output),
  }));
  const complaint = overLimit(form.instruction, INSTRUCTION_BYTES);

  return (
    <Section title="Every run">
      <form class="card padded" onSubmit={submitting(() => complaint === null && saving.run(save))}>
        <AreaField
          label="Standing instruction"
          hint="Goes ahead of every task, whichever agent runs it."
          rows={3}
          placeholder="Keep reports short. Ask before deleting anything."
          value={form.instruction}
          onValue={(instruction) => edit({ instruction })}
        />
        <Complaint text={complaint} />
        <div class="field-pair">
          <AgentField
            label="Default agent"
            otherwise="Automatic"
            value={form.agent}
            onValue={(agent) => edit({ agent })}
          />
          <Field label="Output limit in MiB" hint="A run that prints more is stopped.">
            {(control) => (
              <input
                {...control}
                type="number"
                required
                min={1}
                max={2 ** 32 - 1}
                value={form.output}
                onInput={(event) => edit({ output: event.currentTarget.value })}
              />
            )}
          </Field>
        </div>
        {footer(complaint)}
      </form>
    </Section>
  );
}
