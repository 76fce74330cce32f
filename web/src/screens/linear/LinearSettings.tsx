// The connection to Linear: its key, whose that is, and its webhook.
import { useState } from "preact/hooks";
import type { LinearInfo } from "../../generated/protocol";
import { useAction, useQuery } from "../../state/hooks";
import { call } from "../../state/host";
import { useLinear } from "../../state/records";
import { to } from "../../state/routes";
import { literal } from "../../text/format";
import { announce } from "../../ui/Announcer";
import { Button } from "../../ui/Button";
import { Exact, Fact } from "../../ui/Facts";
import { Problem, QueryProblem } from "../../ui/Problem";
import { Screen, Section } from "../../ui/Screen";
import { ConfirmSheet, Sheet, useToggle } from "../../ui/Sheet";
import { Loading } from "../../ui/States";
import { SecretField } from "../browser/SecretField";
import { Listening } from "./Listening";

export function LinearSettings() {
  const query = useLinear();
  const linear = query.value;
  return (
    <Screen title="Linear" parent={to.settings}>
      <QueryProblem query={query} />
      {!linear && !query.error && <Loading />}
      {linear?.key === null && (
        <Section title="Connection">
          <p class="hint">Import issues as work items. Palfrey writes to Linear only what you have approved.</p>
          <div class="card padded">
            <KeyForm url={linear.url} onConnected={query.reload} />
          </div>
        </Section>
      )}
      {linear?.key && (
        <>
          <Connection linear={linear} place={linear.key} />
          <Listening linear={linear} />
        </>
      )}
    </Screen>
  );
}

function Connection({ linear: { url }, place }: { linear: LinearInfo; place: string }) {
  const check = useQuery(() => call("linear.get", { check: true }), [url, place]);
  const account = check.value?.account;
  const replacing = useToggle();
  const leaving = useToggle();
  const replaced = () => {
    replacing.close();
    check.reload();
  };
  const issues = (
    <a class="button quiet" href={to.issues()}>
      See issues
    </a>
  );
  return (
    <Section title="Connection" action={issues}>
      <dl class="facts card">
        <Fact name="Status">
          {account && <span class="state good">Connected</span>}
          {account && <span class="hint">{literal(`To ${account.workspace}, as ${account.user}`)}</span>}
          {check.error && <span class="state bad">Not working</span>}
          {!account && !check.error && "Asking Linear"}
        </Fact>
        <Fact name="Key">
          {place === "vault" ? "In the host's vault" : `In the variable ${place.replace("env:", "")}`}
        </Fact>
        <Fact name="Address">
          <Exact text={url} />
        </Fact>
      </dl>
      <QueryProblem query={check} />
      <div class="actions">
        <Button icon="key" onClick={replacing.open}>
          Replace key
        </Button>
        <Button onClick={leaving.open}>Disconnect</Button>
      </div>
      <Sheet title="Replace the key" toggle={replacing}>
        <KeyForm url={url} onConnected={replaced} />
      </Sheet>
      <ConfirmSheet
        title="Disconnect Linear?"
        verb="Disconnect"
        toggle={leaving}
        act={() => call("linear.disconnect", {})}
      >
        The host forgets the key and the webhook. Work items stay, and approved writes wait until you connect again.
      </ConfirmSheet>
    </Section>
  );
}

function KeyForm({ url, onConnected }: { url: string; onConnected: () => void }) {
  const [secret, setSecret] = useState("");
  const connecting = useAction();
  const connect = async () => {
    await call("linear.connect", { secret });
    setSecret("");
    announce("Linear is connected.");
    onConnected();
  };
  // The host's hint for a bad key leads to a terminal, and this form does the same.
  const error = connecting.error?.code === "upstream" ? { ...connecting.error, hint: null } : connecting.error;
  const isReady = secret.trim() !== "";
  const submit = () => isReady && connecting.run(connect);
  return (
    <div class="stack">
      <SecretField
        label="API key"
        hint={`Make one in Linear's settings, under Security & access. The host keeps it, and sends it only to ${url}.`}
        value={secret}
        onValue={setSecret}
        onEnter={submit}
      />
      {error && <Problem error={error} />}
      <div class="actions fill">
        <Button look="primary" busy={connecting.busy} disabled={!isReady} onClick={submit}>
          Connect
        </Button>
      </div>
    </div>
  );
}
