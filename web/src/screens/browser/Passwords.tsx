// The saved logins, by site and username. The host never gives a password back.
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Login } from "../../generated/protocol";
import { useAction, useChanges } from "../../state/hooks";
import { call } from "../../state/host";
import { PAGE_ITEMS } from "../../state/lists";
import { Occasions } from "../../state/occasions";
import { announce } from "../../ui/Announcer";
import { Button } from "../../ui/Button";
import { TextField } from "../../ui/Fields";
import { Problem } from "../../ui/Problem";
import { Section } from "../../ui/Screen";
import { ConfirmSheet, Sheet, useToggle } from "../../ui/Sheet";
import { LoginName, Origin } from "../../ui/SignIn";
import { ListEnd } from "../../ui/States";
import { Visible } from "../../ui/Visible";
import { SecretField } from "./SecretField";

const nameOf = ({ origin, username }: Login) => `${username} at ${origin}`;

export function Passwords() {
  const list = useMemo(() => new Occasions((cursor) => call("passwords.list", { cursor, limit: PAGE_ITEMS })), []);
  useLayoutEffect(() => void list.load(), []);
  useChanges(({ kind }) => kind === "host" && list.changed());
  const adding = useToggle();
  const [doomed, setDoomed] = useState<Login | null>(null);
  const items = list.items.value;

  const added = (login: Login) => {
    adding.close();
    announce(`Saved ${nameOf(login)}.`);
    void list.latest();
  };
  const remove = async (login: Login) => {
    await call("passwords.delete", login);
    list.items.value = list.items.peek()?.filter((other) => nameOf(other) !== nameOf(login)) ?? null;
  };
  const add = (
    <Button look="quiet" icon="plus" onClick={adding.open}>
      Add password
    </Button>
  );
  return (
    <Section title="Passwords" action={add}>
      <p class="hint">Palfrey fills these in for agents, and shows them to nobody. A task asks before it uses one.</p>
      {items?.length === 0 && !list.error.value && (
        <p class="card padded soft">None yet. Add one here, or save it when a run asks.</p>
      )}
      {items && items.length > 0 && (
        <ul class="card rows">
          {items.map((login) => (
            <li key={nameOf(login)} class="row">
              <span class="row-body">
                <Origin origin={login.origin} />
                <span class="hint">
                  <Visible text={login.username} />
                </span>
              </span>
              <Button look="quiet" icon="trash" label={`Delete ${nameOf(login)}`} onClick={() => setDoomed(login)} />
            </li>
          ))}
        </ul>
      )}
      <ListEnd list={list} />
      {list.stale.value && !list.loading.value && (
        <Button look="quiet" onClick={() => void list.latest()}>
          Show latest
        </Button>
      )}
      <Sheet title="Add password" toggle={adding}>
        <AddPassword onAdded={added} />
      </Sheet>
      {doomed && (
        <ConfirmSheet
          title="Delete this password?"
          verb="Delete password"
          toggle={{ isOpen: true, open: () => setDoomed(doomed), close: () => setDoomed(null) }}
          act={() => remove(doomed)}
        >
          It is for <LoginName login={doomed} />. A task that has signed in with it stays so, until you sign it out.
        </ConfirmSheet>
      )}
    </Section>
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
      <Button look="primary" busy={saving.busy} disabled={!isReady} onClick={submit}>
        Save password
      </Button>
    </div>
  );
}
