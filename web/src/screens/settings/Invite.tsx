// A pairing code, which is open only while it is on the screen.
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Client, Invitation } from "../../generated/protocol";
import { spellCode } from "../../pairing/code";
import { useChanges, useQuery } from "../../state/hooks";
import { info, listClients, shownHost } from "../../state/host";
import { Button } from "../../ui/Button";
import { Copyable, CopyButton } from "../../ui/Copy";
import { Switch } from "../../ui/Fields";
import { QueryProblem } from "../../ui/Problem";
import { Qr } from "../../ui/Qr";
import { Empty, Loading } from "../../ui/States";
import { Words } from "../../ui/Words";

export function Invite({ linking = false, onDone }: { linking?: boolean; onDone: () => void }) {
  const [round, setRound] = useState(0);
  const [link, setLink] = useState(linking);
  const option = (
    <Switch
      label="Link it as the phone"
      hint="Agents can use what you then switch on there. Changing this makes a new code."
      on={link}
      onChange={setLink}
    />
  );
  const again = () => setRound(round + 1);
  return <Round key={`${round} ${String(link)}`} link={link} option={option} again={again} onDone={onDone} />;
}

interface Props {
  link: boolean;
  option: ComponentChildren;
  again: () => void;
  onDone: () => void;
}

function Round(props: Props) {
  const [host] = useState(shownHost);
  const [asked] = useState(() => host.call("clients.invite", { link: props.link }));
  const query = useQuery(() => asked, []);
  // One that can't be taken back still expires.
  useEffect(
    () => () =>
      void Promise.allSettled([asked.then(({ client }) => host.callWhenBack("clients.uninvite", { id: client }))]),
    [],
  );
  if (query.value) return <Open invitation={query.value} {...props} />;
  return query.error ? <QueryProblem query={{ ...query, reload: props.again }} /> : <Loading />;
}

function Open({ invitation, option, again, onDone }: Props & { invitation: Invitation }) {
  const { code, address, link, qr, client, expires_at } = invitation;
  const clients = useQuery(() => listClients(shownHost()), []);
  useChanges((change) => change.kind === "host" && clients.reload());
  const [hasExpired, setExpired] = useState(false);
  useEffect(() => {
    // The host's clock decides, and this one may be ahead of it.
    const timer = setTimeout(setExpired, Math.max(Date.parse(expires_at) - Date.now(), 60_000), true);
    return () => clearTimeout(timer);
  }, []);

  const joined = clients.value?.items.find(({ id }) => id === client);
  if (joined) return <Joined client={joined} onDone={onDone} />;
  if (hasExpired || (clients.value && clients.value.invited !== client)) {
    return (
      <div role="status">
        <Empty icon="clock" title="That code no longer works">
          <p>It expired, was replaced, or was tried too often.</p>
          <Button look="primary" onClick={again}>
            Make another
          </Button>
        </Empty>
      </div>
    );
  }
  const isForApp = link.startsWith("palfrey:");
  const isReachable = isForApp || info.value?.remote !== null;
  return (
    <>
      {isReachable && <Qr rows={qr} label="QR code of the pairing link" />}
      {isForApp ? (
        <p class="soft">
          Scan this, or give the Android app the code and the address <strong>{address}</strong>.
        </p>
      ) : (
        <p class="soft">
          {isReachable ? "Scan this, or open " : "In another browser on the host, open "}
          <strong>{new URL(link).host}</strong> and type the code.
          {new URL(link).origin !== address && ` The address to give there is ${address}.`}
        </p>
      )}
      <div class="copyable pairing-code">
        <code>{spellCode(code)}</code>
        <CopyButton text={spellCode(code)} what="code" />
      </div>
      <Copyable text={link} what="link" />
      {option}
      <p class="hint">It works once, for 10 minutes or until you close this. Whoever pairs can do all that you can.</p>
      {!isReachable && (
        <p class="hint">
          <Words text="A phone needs a relay or a tunnel first: `palfrey init --token TOKEN` or `palfrey init --tunnel ADDRESS`. The Android app can use the local network instead, under Phone." />
        </p>
      )}
    </>
  );
}

function Joined({ client, onDone }: { client: Client; onDone: () => void }) {
  return (
    <div role="status">
      <Empty icon="check" title={`${client.label} is paired`}>
        <p>If that wasn't you, revoke it.</p>
        <Button look="primary" onClick={onDone}>
          Done
        </Button>
      </Empty>
    </div>
  );
}
