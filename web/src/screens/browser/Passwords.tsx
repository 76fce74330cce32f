// The saved logins, by site and username. The host never gives a password back.
import { useState } from "preact/hooks";
import type { Login } from "../../generated/protocol";
import { useAction, useChanges } from "../../state/hooks";
import { call } from "../../state/host";
import { PAGE_ITEMS } from "../../state/lists";
import { usePages } from "../../state/pages";
import { announce } from "../../ui/Announcer";
import { Button } from "../../ui/Button";
import { TextField } from "../../ui/Fields";
import { AddingSection, PagedRows, Remove, ShowLatest } from "../../ui/Lists";
import { Problem } from "../../ui/Problem";
import { LoginName, Origin } from "../../ui/SignIn";
import { Visible } from "../../ui/Visible";
import { SecretField } from "./SecretField";

const nameOf = ({ origin, username }: Login) => `${username} at ${origin}`;

export function Passwords() {
  const list = usePages((cursor) => call("passwords.list", { cursor, limit: PAGE_ITEMS }), []);
  useChanges(({ kind }) => kind === "host" && list.changed());
  const added = (login: Login, close: () => void) => {
    close();
    announce(`Saved ${nameOf(login)}.`);
    void list.latest();
  };
  const remove = async (login: Login) => {
    await call("passwords.delete", login);
    list.items.value = list.items.peek()?.filter((other) => nameOf(other) !== nameOf(login)) ?? null;
  };
  const row = (login: Login) => (
    <li key={nameOf(login)} class="row">
      <span class="row-body">
        <Origin origin={login.origin} />
        <span class="hint">
          <Visible text={login.username} />
        </span>
      </span>
      <Remove verb="Delete" deed={`Delete ${nameOf(login)}`} question="Delete this password?" act={() => remove(login)}>
        It is for <LoginName login={login} />. A task that has signed in with it stays so, until you sign it out.
      </Remove>
    </li>
  );
  return (
    <AddingSection
      title="Passwords"
      add="Add password"
      form={(close) => <AddPassword onAdded={(login) => added(login, close)} />}
    >
      <p class="hint">Palfrey fills these in for agents, and shows them to nobody. A task asks before it uses one.</p>
      <PagedRows list={list} none="None yet. Add one here, or save it when a run asks." row={row} />
      <ShowLatest list={list} />
    </AddingSection>
  );
}

function AddPassword({ onAdded }: { onAdded: (login: Login) => void }) {
  const [origin, setOrigin] = useState("");
  const [username, setUsername] = useState("");
  const [secret, setSecret] = useState("");
  const saving = useAction();
  const save = async () => onAdded(await call("passwords.add", { origin, username, secret }));
  const isReady = origin.trim() !== "" && username.trim() !== "" && secret !== "";
  const submit = () => isReady && saving.run(save);
  return (
    <div class="stack">
      <TextField
        label="Site"
        hint="The address of its sign-in page."
        placeholder="https://shop.example"
        inputMode="url"
        verbatim
        value={origin}
        onValue={setOrigin}
      />
      <TextField label="Username" verbatim value={username} onValue={setUsername} />
      <SecretField
        label="Password"
        hint="It replaces any that is saved for this site and username."
        value={secret}
        onValue={setSecret}
        onEnter={submit}
      />
      {saving.error && <Problem error={saving.error} />}
      <div class="actions fill">
        <Button look="primary" busy={saving.busy} disabled={!isReady} onClick={submit}>
          Save password
        </Button>
      </div>
    </div>
  );
}
