// Chooses the saved logins that a task may use without asking first.
import { useState } from "preact/hooks";
import { grantFor, inWords, isForEveryLogin, isForLogins } from "../../browser/grants";
import { useQuery } from "../../state/hooks";
import { call, everyPage } from "../../state/host";
import { Button } from "../../ui/Button";
import { Choice, Switch } from "../../ui/Fields";
import { QueryProblem } from "../../ui/Problem";
import { Visible } from "../../ui/Visible";
import type { FormProps } from "../compose/form";

export function LoginChoices({ form, edit }: FormProps) {
  const isAll = form.allow.some(isForEveryLogin);
  const others = form.allow.filter((grant) => !isForEveryLogin(grant));
  return (
    <>
      <p class="hint">A run signs in with these without asking. It asks you about any other.</p>
      <Switch
        label="Every saved login"
        hint="Those that you save later too."
        on={isAll}
        onChange={(on) => edit({ allow: on ? [...others, grantFor({})] : others })}
      />
      {!isAll && <Named form={form} edit={edit} />}
    </>
  );
}

function Named({ form: { allow }, edit }: FormProps) {
  const saved = useQuery(() => everyPage((cursor) => call("passwords.list", { cursor })), []);
  const [picked, setPicked] = useState("");
  const given = allow.filter(isForLogins);
  const possible = saved.value?.flatMap((login) => [grantFor({ origin: login.origin }), grantFor(login)]);
  const offered = [...new Set(possible)].filter((grant) => !allow.includes(grant));
  const add = () => {
    edit({ allow: [...allow, picked] });
    setPicked("");
  };
  return (
    <>
      {given.length > 0 && (
        <ul class="card rows" aria-label="Allowed logins">
          {given.map((grant) => (
            <li key={grant} class="row">
              <span class="row-body">
                <span class="origin">
                  <Visible text={inWords(grant)} />
                </span>
              </span>
              <Button
                look="quiet"
                icon="close"
                label={`Remove ${inWords(grant)}`}
                onClick={() => edit({ allow: allow.filter((other) => other !== grant) })}
              />
            </li>
          ))}
        </ul>
      )}
      <QueryProblem query={saved} />
      {saved.value?.length === 0 && <p class="hint">No password is saved yet. You can add some in Settings.</p>}
      {offered.length > 0 && (
        <div class="login-picker">
          <Choice
            label="A site or a login"
            options={[["", "Choose one"], ...offered.map((grant): [string, string] => [grant, inWords(grant)])]}
            value={picked}
            onValue={setPicked}
          />
          <Button disabled={picked === ""} onClick={add}>
            Allow
          </Button>
        </div>
      )}
    </>
  );
}
