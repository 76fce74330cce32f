// How the host is reached from elsewhere, and how that stands.
import type { HostInfo } from "../../generated/protocol";
import { settings } from "../../state/host";
import { usePhone } from "../../state/records";
import { moment } from "../../text/format";
import { Fact } from "../../ui/Facts";
import { Words } from "../../ui/Words";

export function RouteFacts({ host: { remote } }: { host: HostInfo }) {
  if (!remote) {
    return (
      <Fact name="Route">
        {settings.value?.lan ? <Nearby /> : "From the host only"}
        <span class="hint">
          <Words text="`palfrey init` adds a relay or a tunnel." />
        </span>
      </Fact>
    );
  }
  const { kind, address, app, connected_since, problem } = remote;
  return (
    <>
      <Fact name={kind === "relay" ? "Relay" : "Tunnel"}>
        {address}
        {connected_since && <span class="hint">Connected since {moment(connected_since)}</span>}
        {kind === "relay" && !connected_since && (
          <p class="complaint">
            Not connected. <Words text={problem ?? "It is trying."} />
          </p>
        )}
      </Fact>
      {app && <Fact name="App">{app}</Fact>}
    </>
  );
}

function Nearby() {
  const problem = usePhone().value?.lan_problem;
  return (
    <>
      From the host, and the Android app on the local network
      {problem && (
        <p class="complaint">
          <Words text={problem} />
        </p>
      )}
    </>
  );
}
