// What confines runs on this host, where it gives less, and the switch for a host that has nothing.
import type { SandboxInfo, Settings } from "../../generated/protocol";
import { useAction } from "../../state/hooks";
import { call } from "../../state/host";
import { SANDBOX_NAMES } from "../../text/format";
import { Bullets } from "../../ui/Facts";
import { Switch } from "../../ui/Fields";
import { Icon } from "../../ui/Icon";
import { ActionProblem } from "../../ui/Problem";
import { Section } from "../../ui/Screen";

export function Sandbox({ sandbox, values }: { sandbox: SandboxInfo; values: Settings }) {
  const switching = useAction();
  const none = sandbox.kind === "none";
  return (
    <Section title="Sandbox">
      <div class="card padded">
        <div class="lead">
          <span class={`disc ${none ? "bad" : "good"}`}>
            <Icon name={none ? "unshielded" : "shield"} />
          </span>
          <div>
            <h3>{none ? "This host has no sandbox" : SANDBOX_NAMES[sandbox.kind]}</h3>
            <p class="hint">
              {none
                ? "Runs are refused unless you allow them without one."
                : "A run writes only to its folder, its project and what you give it. The network stays open."}
            </p>
          </div>
        </div>
        <Bullets items={sandbox.notes} />
        {sandbox.limits.length > 0 && (
          <div class="field">
            <h3>What it doesn't stop</h3>
            <Bullets items={sandbox.limits} />
          </div>
        )}
        {(none || values.allow_unsandboxed) && (
          <Switch
            label="Allow unsandboxed runs"
            hint="Where there is no sandbox, an agent can then read and change everything that you can."
            on={values.allow_unsandboxed}
            onChange={(allow_unsandboxed) => switching.run(() => call("settings.update", { allow_unsandboxed }))}
          />
        )}
        <ActionProblem action={switching} />
      </div>
    </Section>
  );
}
