// Right after pairing: the offer to make this device the host's phone.
import { justPaired } from "../../state/gate";
import { useAction, useQuery } from "../../state/hooks";
import { shownHost } from "../../state/host";
import { go } from "../../state/router";
import { Button } from "../../ui/Button";
import { Callout } from "../../ui/Callout";
import { ActionProblem } from "../../ui/Problem";
import { toTop } from "../../ui/Screen";

export function LinkOffer() {
  const host = shownHost();
  const phone = useQuery(() => host.call("phone.get", {}), []).value;
  const linking = useAction();
  if (!phone || !host.pairing) return null;
  const id = host.pairing.client;
  const isLinked = phone.client?.id === id;
  const accept = async () => {
    if (!isLinked) await host.call("clients.link", { id });
    justPaired.value = null;
    go(host.to.phone);
  };
  const decline = () => {
    justPaired.value = null;
    toTop();
  };
  return (
    <Callout tone="good" icon="phone" title={isLinked ? "This device is linked" : "Let agents use this device?"}>
      <p>
        Agents can ask for its location, an alarm, messages and more. Each stays off until you switch it on.
        {phone.client && !isLinked && ` It would take the place of ${phone.client.label}.`}
      </p>
      <ActionProblem action={linking} />
      <div class="actions fill">
        <Button onClick={decline}>Not now</Button>
        <Button look="primary" busy={linking.busy} onClick={() => linking.run(accept)}>
          {isLinked ? "Choose what it lends" : "Use this device"}
        </Button>
      </div>
    </Callout>
  );
}
