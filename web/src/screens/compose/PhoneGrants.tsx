// What a task may do with the linked phone without asking first.
import { useState } from "preact/hooks";
import {
  grantOf,
  grantsInWords,
  isGranted,
  LEAK,
  reads,
  recipientsOf,
  TOOL_NAMES,
  TOOLS,
  withGrant,
  withRecipients,
} from "../../phone/grants";
import type { Tool } from "../../phone/grants";
import { AreaField, Switch } from "../../ui/Fields";
import { Fold } from "../../ui/Fold";
import { ConfirmSheet } from "../../ui/Sheet";
import type { FormProps } from "./form";

/** `isExposed` says that outside text can reach the task's runs. */
export function PhoneGrants({ form: { allow }, edit, isExposed = false }: FormProps & { isExposed?: boolean }) {
  const [risked, setRisked] = useState<Tool | null>(null);
  const grant = (tool: Tool, on: boolean) => edit({ allow: withGrant(allow, tool, on, isExposed) });
  const hintOf = (tool: Tool) => {
    const given = reads(tool) ? grantOf(allow, tool) : "none";
    if (given === "triggered") return "Even in runs that outside text can reach.";
    return given === "plain" && isExposed ? "It asks again, now that outside text can reach this task." : undefined;
  };
  return (
    <Fold name="Phone" icon="phone" summary={grantsInWords(allow, isExposed).join(", ") || "Asks first"}>
      <p class="hint">What you allow here needs no asking. It must be switched on at the linked phone too.</p>
      {TOOL_NAMES.map((tool) => (
        <Switch
          key={tool}
          label={TOOLS[tool]}
          hint={hintOf(tool)}
          on={isGranted(allow, tool, isExposed)}
          onChange={(on) => (on && isExposed && reads(tool) ? setRisked(tool) : grant(tool, on))}
        />
      ))}
      <AreaField
        label="Send SMS to"
        hint="One number on each line. You see an SMS to anyone else before it goes."
        verbatim
        placeholder="+12025550123"
        value={recipientsOf(allow).join("\n")}
        onValue={(lines) => edit({ allow: withRecipients(allow, lines) })}
      />
      {risked && (
        <ConfirmSheet
          title={`${TOOLS[risked]} without asking?`}
          verb="Allow anyway"
          toggle={{ isOpen: true, open: () => setRisked(risked), close: () => setRisked(null) }}
          act={() => Promise.resolve(grant(risked, true))}
        >
          Text from outside can reach this task, and its runs can use the network. {LEAK}
        </ConfirmSheet>
      )}
    </Fold>
  );
}
