// The host's listener on its local network, which only the Android app uses.
import { ways } from "../../android/pairings";
import type { PhoneInfo } from "../../generated/protocol";
import { useAction } from "../../state/hooks";
import { info, reach, settings, shownHost } from "../../state/host";
import { Switch } from "../../ui/Fields";
import { WAYS } from "../../ui/Hosts";
import { ActionProblem, Problem } from "../../ui/Problem";
import { Section } from "../../ui/Screen";
import { ConfirmSheet, useToggle } from "../../ui/Sheet";
import { Words } from "../../ui/Words";

export function Lan({ phone: { lan, lan_problem } }: { phone: PhoneInfo }) {
  const host = shownHost();
  const switching = useAction();
  const asking = useToggle();
  const isOnline = reach.value === "online";
  const isOnlyWay = !info.value?.remote;
  const on = settings.value?.lan ?? false;
  const way = ways.value.get(host.key);
  const turn = async (lan: boolean) => {
    host.settings.value = await host.call("settings.update", { lan });
  };
  return (
    <Section title="Local network">
      <div class="card padded">
        <Switch
          label="Connect over the local network"
          hint="On the same network, the Android app then talks straight to the host, still encrypted."
          on={on}
          onChange={(wanted) => (!wanted && isOnlyWay ? asking.open() : switching.run(() => turn(wanted)))}
        />
        <ActionProblem action={switching} />
        {on && lan_problem !== null && <Problem error={{ code: "unavailable", message: lan_problem, hint: null }} />}
        {isOnline && on && lan && (
          <p class="hint">
            {lan.addresses.length > 0 ? "It listens at " : "The host has no private address just now."}
            <span class="mono">{lan.addresses.map((address) => `${address}:${lan.port}`).join(", ")}</span>
          </p>
        )}
        {isOnline && way && <p class="hint">This device's connection: {WAYS[way]}</p>}
      </div>
      <ConfirmSheet title="Switch off the local network?" verb="Switch off" toggle={asking} act={() => turn(false)}>
        <Words text="This host has no relay or tunnel, so no phone will be able to reach it. Only the host can undo this: run `palfrey settings set --lan true` there." />
      </ConfirmSheet>
    </Section>
  );
}
