// The phone that a host's agents can use: which it is, what it lends, and all that they have asked of it.
import { useRef } from "preact/hooks";
import { inApp } from "../../android/bridge";
import type { PhoneInfo } from "../../generated/protocol";
import { useAction } from "../../state/hooks";
import { call, reach, shownHost } from "../../state/host";
import { usePhone } from "../../state/records";
import { to } from "../../state/routes";
import { Button } from "../../ui/Button";
import { Fact } from "../../ui/Facts";
import { ActionProblem, QueryProblem } from "../../ui/Problem";
import { Screen, Section } from "../../ui/Screen";
import { Sheet, useToggle } from "../../ui/Sheet";
import { Loading } from "../../ui/States";
import { PairHere } from "../pair/PairHere";
import { Invite } from "../settings/Invite";
import { Activity } from "./Activity";
import { AppLending } from "./AppLending";
import { BrowserLending } from "./BrowserLending";
import { CAPABILITIES } from "./capabilities";
import { Lan } from "./Lan";

export function PhoneScreen() {
  const host = shownHost();
  const query = usePhone();
  const phone = query.value;
  const isHere = host.pairing !== null && phone?.client?.id === host.pairing.client;
  // The switches are on this device. Only the host knows which device is linked, so without it any paired one shows them.
  const wasAway = useRef(false);
  wasAway.current ||= reach.value !== "online" || query.error !== undefined;
  const mayBeHere = !phone && host.pairing !== null && wasAway.current;
  return (
    <Screen title="Phone" parent={to.settings}>
      <QueryProblem query={query} />
      {phone && <Linked phone={phone} isHere={isHere} />}
      {mayBeHere && (
        <p class="hint">These switches work without the host. They count while this device is its linked one.</p>
      )}
      {(isHere || mayBeHere) && (inApp ? <AppLending host={host.key} /> : <BrowserLending host={host.key} />)}
      {!phone && !mayBeHere && !query.error && <Loading />}
      {phone && (
        <>
          <Lan phone={phone} />
          <Activity />
        </>
      )}
    </Screen>
  );
}

function Linked({ phone: { client, offer, connected }, isHere }: { phone: PhoneInfo; isHere: boolean }) {
  const { pairing } = shownHost();
  const linking = useAction();
  const inviting = useToggle();
  const link = (id?: string) => linking.run(() => call("clients.link", { id }));
  const lends = offer?.capabilities.map((capability) => CAPABILITIES[capability].name) ?? [];
  const isBrowser = offer?.platform === "browser";
  const isOnline = reach.value === "online";
  return (
    <Section title="Linked phone">
      {client ? (
        <dl class="facts card">
          <Fact name="Device">
            {client.label}
            {isHere && <span class="hint">This device</span>}
          </Fact>
          {!isOnline && (
            <Fact name="State">
              <span class="state attention">{isHere ? "Not connected" : "Unknown"}</span>
              <span class="hint">
                {isHere ? "Its switches work without the host." : "This will show when the host can be reached."}
              </span>
            </Fact>
          )}
          {isOnline && (
            <>
              <Fact name="State">
                <span class={`state ${connected ? "good" : "attention"}`}>
                  {connected ? "Connected" : "Not connected"}
                </span>
                {isBrowser && <span class="hint">A browser answers only while Palfrey is open in it.</span>}
              </Fact>
              <Fact name="Lends">
                {lends.join(", ") || "Nothing yet"}
                {!isHere && <span class="hint">The switches are on that device, on this screen.</span>}
              </Fact>
            </>
          )}
        </dl>
      ) : (
        <p class="card padded soft">
          No phone is linked. Link one, and agents can ask for its location, offer messages, ring an alarm and more.
          Everything starts switched off, and a task asks you before its first use.
        </p>
      )}
      <div class="actions">
        {pairing && !isHere && (
          <Button look={client ? undefined : "primary"} busy={linking.busy} onClick={() => link(pairing.client)}>
            Use this device
          </Button>
        )}
        {!isHere && (
          <Button icon="phone" onClick={inviting.open}>
            Pair a phone
          </Button>
        )}
        {client && <Button onClick={() => link()}>Unlink</Button>}
      </div>
      <ActionProblem action={linking} />
      {!pairing && !client && (
        <>
          <p class="hint">To use this device, pair its browser first.</p>
          <PairHere />
        </>
      )}
      <Sheet title="Pair a phone" toggle={inviting}>
        <Invite linking onDone={inviting.close} />
      </Sheet>
    </Section>
  );
}
