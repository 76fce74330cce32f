// The phones, browsers and scripts that can reach this host, with ways to add and revoke them.
import { inApp } from "../../android/bridge";
import type { Client } from "../../generated/protocol";
import { now } from "../../state/ambient";
import { useAction, useChanges, useQuery } from "../../state/hooks";
import { call, hasSeveralHosts, listClients, shownHost } from "../../state/host";
import { forget } from "../../state/hosts";
import { ago, moment } from "../../text/format";
import { Button } from "../../ui/Button";
import { Icon } from "../../ui/Icon";
import { ActionProblem, QueryProblem } from "../../ui/Problem";
import { Section } from "../../ui/Screen";
import { ConfirmSheet, Sheet, useToggle } from "../../ui/Sheet";
import { Loading } from "../../ui/States";
import { Words } from "../../ui/Words";
import { Invite } from "./Invite";
import { BrowserLink, ScriptToken } from "./Secrets";

const EXPIRED = "Its push subscription has expired. Opening the app there renews it.";
const ICONS = { browser: "screen", script: "terminal", paired: "phone" } as const;

export function Clients() {
  const query = useQuery(() => listClients(shownHost()), []);
  useChanges((change) => change.kind === "host" && query.reload());
  const adding = useToggle();
  const inviting = useToggle();
  const admitting = useToggle();
  const revokingAll = useToggle();
  const clients = query.value;
  const add = (
    <Button look="quiet" icon="plus" onClick={adding.open}>
      Script token
    </Button>
  );
  return (
    <Section title="Clients" action={add}>
      <QueryProblem query={query} />
      {!clients && !query.error && <Loading />}
      {clients && (
        <ul class="card rows">
          {clients.items.map((client) => (
            <ClientRow key={client.id} client={client} isCaller={client.id === clients.caller} />
          ))}
        </ul>
      )}
      {clients?.items.some(({ kind }) => kind === "paired") && (
        <p class="hint">The linked client is the phone that agents can use.</p>
      )}
      <div class="actions">
        <Button icon="phone" onClick={inviting.open}>
          Pair a device
        </Button>
        <Button onClick={admitting.open}>Let in a browser</Button>
        {clients && clients.items.length > 1 && <Button onClick={revokingAll.open}>Revoke all</Button>}
      </div>
      <Sheet title={onHost("Pair a device", "with")} toggle={inviting}>
        <Invite onDone={inviting.close} />
      </Sheet>
      <Sheet title={onHost("Add a script token", "for")} toggle={adding}>
        <ScriptToken />
      </Sheet>
      <Sheet title={onHost("Let in a browser", "on")} toggle={admitting}>
        <BrowserLink />
      </Sheet>
      <ConfirmSheet
        title={`${onHost("Revoke every client", "of")}?`}
        verb="Revoke all"
        toggle={revokingAll}
        act={() => call("clients.revoke_all", {})}
      >
        All phones, browsers and scripts lose their access, this browser too. The palfrey command keeps working.
      </ConfirmSheet>
    </Section>
  );
}

/** A sheet covers the name of the host that it acts on. */
function onHost(title: string, joint: string): string {
  return hasSeveralHosts.value ? `${title} ${joint} ${shownHost().label.value}` : title;
}

function ClientRow({ client, isCaller }: { client: Client; isCaller: boolean }) {
  const revoking = useToggle();
  const linking = useAction();
  const link = () => linking.run(() => call("clients.link", { id: client.linked ? undefined : client.id }));
  const isPaired = client.kind === "paired";
  const trouble = client.push?.endpoint === null ? EXPIRED : client.push?.problem;
  const verb = isCaller ? "Sign out" : "Revoke";
  const signOut = () => (isPaired ? forget(shownHost()) : call("clients.revoke_self", {}));
  const revoke = () => (isCaller ? signOut() : call("clients.revoke", { id: client.id }));
  return (
    <li class="row client">
      <Icon name={isPaired && !client.approval_key ? "terminal" : ICONS[client.kind]} label={client.kind} />
      <span class="row-body">
        <span class="row-title">{client.label}</span>
        <span class="meta">
          {isCaller ? (
            <span class="state good">This {inApp ? "device" : "browser"}</span>
          ) : (
            <span>{whenSeen(client)}</span>
          )}
          {client.linked && <span class="state active">Linked</span>}
          {client.push && !trouble && <span>Gets pushes</span>}
        </span>
      </span>
      {isPaired && (
        <Button
          look="quiet"
          label={`${client.linked ? "Unlink" : "Link"} ${client.label}`}
          busy={linking.busy}
          onClick={link}
        >
          {client.linked ? "Unlink" : "Link"}
        </Button>
      )}
      <Button look="quiet" label={isCaller ? undefined : `Revoke ${client.label}`} onClick={revoking.open}>
        {verb}
      </Button>
      {trouble && (
        <p class="complaint">
          <Words text={trouble} />
        </p>
      )}
      <ActionProblem action={linking} />
      <ConfirmSheet
        title={isCaller ? "Sign out?" : `Revoke ${client.label}?`}
        verb={verb}
        toggle={revoking}
        act={revoke}
      >
        {isCaller
          ? `To get back in, run palfrey ${isPaired ? "pair" : "open"} on the host.`
          : "It loses its access at once."}
      </ConfirmSheet>
    </li>
  );
}

function whenSeen({ last_seen, created_at }: Client): string {
  return last_seen ? `Seen ${ago(last_seen, now.value).replace("Just", "just")}` : `Added ${moment(created_at)}`;
}
