// The switches of the Android app, and the steps in Android's settings that keep it working.
import { useLayoutEffect } from "preact/hooks";
import { askApp, onAppEvent } from "../../android/bridge";
import type { Lending, SetupStep } from "../../android/bridge";
import type { Capability } from "../../generated/protocol";
import { isVisible } from "../../state/ambient";
import { useAction, useQuery } from "../../state/hooks";
import { Button } from "../../ui/Button";
import { Switch } from "../../ui/Fields";
import { Icon } from "../../ui/Icon";
import { ActionProblem, QueryProblem } from "../../ui/Problem";
import { Section } from "../../ui/Screen";
import { CAPABILITIES } from "./capabilities";

const STEPS: Record<SetupStep, { name: string; how: string }> = {
  notifications: { name: "Notifications", how: "Allow them, so that questions, drafts and alarms can show." },
  battery: {
    name: "Battery use",
    how: "Leave it unrestricted, or Android cuts the connection while the phone sleeps.",
  },
  "restricted-settings": {
    name: "Restricted settings",
    how: "Android 13 and later need this before SMS and notification access: App info, the three dots, Allow restricted settings.",
  },
};

export function AppLending({ host }: { host: string }) {
  // The owner may be back from Android's settings.
  const query = useQuery(() => askApp("lending", { host }), [isVisible.value]);
  useLayoutEffect(() => onAppEvent(({ event }) => event === "changed" && query.reload()), []);
  const lend = (capability: Capability, on: boolean) => askApp("lend", { host, capability, on }).then(query.reload);
  const { capabilities = [], steps = [] } = query.value ?? {};
  return (
    <>
      <Section title="This device lends">
        <QueryProblem query={query} />
        {capabilities.length > 0 && (
          <div class="card padded">
            {capabilities.map((state) => (
              <Lent key={state.capability} {...state} lend={(on) => lend(state.capability, on)} />
            ))}
          </div>
        )}
        <p class="hint">For this host only. A task still asks before its first use.</p>
      </Section>
      {steps.length > 0 && <Steps steps={steps} />}
    </>
  );
}

type LentProps = Lending["capabilities"][number] & { lend: (on: boolean) => Promise<void> };

function Lent({ capability, on, granted, lend }: LentProps) {
  const lending = useAction();
  const { name, android } = CAPABILITIES[capability];
  const turn = (wanted: boolean) => lending.run(() => lend(wanted));
  return (
    <>
      <Switch label={name} hint={android} on={on} onChange={turn} />
      {on && !granted && (
        <div class="actions beside">
          <p class="complaint">Android hasn't granted this.</p>
          <Button label={`Ask again for ${name}`} busy={lending.busy} onClick={() => turn(true)}>
            Ask again
          </Button>
        </div>
      )}
      <ActionProblem action={lending} />
    </>
  );
}

function Steps({ steps }: Pick<Lending, "steps">) {
  const guiding = useAction();
  return (
    <Section title="Android's settings">
      <ul class="card rows">
        {steps.map(({ step, done }) => (
          <li key={step} class="row">
            <span class={`disc ${done ? "good" : "attention"}`}>
              <Icon name={done ? "check" : "alert"} label={done ? "Done" : "To do"} />
            </span>
            <span class="row-body">
              <span class="row-title">{STEPS[step].name}</span>
              {!done && <span class="hint">{STEPS[step].how}</span>}
            </span>
            <Button
              look="quiet"
              label={`Open ${STEPS[step].name}`}
              onClick={() => guiding.run(() => askApp("guide", { step }))}
            >
              Open
            </Button>
          </li>
        ))}
      </ul>
      <ActionProblem action={guiding} />
    </Section>
  );
}
