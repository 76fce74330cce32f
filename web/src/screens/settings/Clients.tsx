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
import { AddingSection, Remove, Rows } from "../../ui/Lists";
import { ActionProblem, QueryProblem } from "../../ui/Problem";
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
  const inviting = useToggle();
  const admitting = useToggle();
  const revokingAll = useToggle();
  const clients = query.value;
  return (
    <AddingSection
      title="Clients"
      add="Script token"
      sheet={onHost("Add a script token", "for")}
      form={() => <ScriptToken />}
    >
      <QueryProblem query={query} />
      {!clients && !query.error && <Loading />}
      {clients && (
        <Rows>
          {clients.items.map((client) => (
            <ClientRow key={client.id} client={client} isCaller={client.id === clients.caller} />
          ))}
        </Rows>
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
    </AddingSection>
  );
}

/** A sheet covers the name of the host that it acts on. */
function onHost(title: string, joint: string): string {
  return hasSeveralHosts.value ? `${title} ${joint} ${shownHost().label.value}` : title;
}

function ClientRow({ client, isCaller }: { client: Client; isCaller: boolean }) {
  const linking = useAction();
  const link = () => linking.run(() => call("clients.link", { id: client.linked ? undefined : client.id }));
  const isPaired = client.kind === "paired";
  const trouble = client.push?.endpoint === null ? EXPIRED : client.push?.problem;
  const signOut = () => (isPaired ? forget(shownHost()) : call("clients.revoke_self", {}));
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
      {isCaller ? (
        <Remove verb="Sign out" deed="Sign out" act={signOut}>
          <Words text={`To get back in, run \`palfrey ${isPaired ? "pair" : "open"}\` on the host.`} />
        </Remove>
      ) : (
        <Remove verb="Revoke" deed={`Revoke ${client.label}`} act={() => call("clients.revoke", { id: client.id })}>
          It loses its access at once.
        </Remove>
      )}
      {trouble && (
        <p class="complaint">
          <Words text={trouble} />
        </p>
      )}
      <ActionProblem action={linking} />
    </li>
  );
}

function whenSeen({ last_seen, created_at }: Client): string {
  return last_seen ? `Seen ${ago(last_seen, now.value).replace("Just", "just")}` : `Added ${moment(created_at)}`;
}
