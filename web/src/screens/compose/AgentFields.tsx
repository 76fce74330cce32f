// The fields for how the chosen agent runs: its model, and whether it asks before it uses a tool.
import { findAgent } from "../../state/host";
import { literal } from "../../text/format";
import { Button } from "../../ui/Button";
import { Switch, TextField } from "../../ui/Fields";
import { isPalfreys } from "./form";
import type { FormProps } from "./form";
import { chosenAgent } from "./Pickers";

export function AgentFields({ form, edit }: FormProps) {
  // What is set stays in view, since the default agent can change under a draft.
  const { takes_model = false, can_ask = false } = findAgent(chosenAgent(form)) ?? {};
  const tools = form.allow.filter((tool) => !isPalfreys(tool));
  const remove = (tool: string) => edit({ allow: form.allow.filter((other) => other !== tool) });
  return (
    <>
      {(takes_model || form.model !== "") && (
        <TextField
          label="Model"
          hint="As the agent names it. Left empty, the agent chooses."
          verbatim
          value={form.model}
          onValue={(model) => edit({ model })}
        />
      )}
      {(can_ask || form.asks) && (
        <Switch
          label="Ask me before it uses tools"
          hint="Its permission prompts wait in the inbox. Otherwise each gets a yes."
          on={form.asks}
          onChange={(asks) => edit({ asks })}
        />
      )}
      {tools.length > 0 && (
        <fieldset>
          <legend>Tools that need no asking</legend>
          <ul class="attachments">
            {tools.map((tool) => (
              <li key={tool} class="attachment">
                <span class="shrinks mono">{literal(tool)}</span>
                <Button look="quiet" icon="close" label={`Remove ${tool}`} onClick={() => remove(tool)} />
              </li>
            ))}
          </ul>
        </fieldset>
      )}
    </>
  );
}
