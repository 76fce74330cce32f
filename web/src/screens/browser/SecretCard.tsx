// A run's question about a password or a code. No answer to it goes through a draft or the outbox.
import { useState } from "preact/hooks";
import type { Question, SecretKind, SecretQuestion } from "../../generated/protocol";
import type { Host } from "../../state/held";
import { useAction } from "../../state/hooks";
import { soon } from "../../text/format";
import { Answers } from "../../ui/Answers";
import { Button } from "../../ui/Button";
import { Callout } from "../../ui/Callout";
import { Switch } from "../../ui/Fields";
import { Icon } from "../../ui/Icon";
import { Problem } from "../../ui/Problem";
import { Origin } from "../../ui/SignIn";
import { Visible } from "../../ui/Visible";
import { SecretField } from "./SecretField";

const DENY = "Deny";

interface Props {
  host: Host;
  run: string;
  question: Question;
  secret: SecretQuestion;
}

export function SecretCard({ host, run, question, secret }: Props) {
  const [isReplacing, setReplacing] = useState(false);
  const [isAnswered, setAnswered] = useState(false);
  const answering = useAction();
  const about = { run_id: run, question_id: question.id };
  const answer = (send: () => Promise<unknown>) => answering.run(() => send().then(() => setAnswered(true)));
  const choose = (message: string) => answer(() => host.call("task.followup", { ...about, message }));
  const isOff = isAnswered || answering.busy;
  const isChoosing = secret.saved && !isReplacing;
  return (
    <Callout tone="attention" icon="key" title={isChoosing ? "Use your saved password?" : `It needs a ${secret.kind}`}>
      <Site secret={secret} />
      {isChoosing ? (
        <Answers choices={question.choices} leading disabled={isOff} onAnswer={choose} />
      ) : (
        <SecretForm
          kind={secret.kind}
          replaces={secret.saved}
          isOff={isOff}
          give={(typed, save) => answer(() => host.call("taskrun.secret", { ...about, secret: typed, save }))}
          deny={() => choose(DENY)}
        />
      )}
      {answering.error && <Problem error={answering.error} />}
      {secret.saved && (
        <Button look="quiet" onClick={() => setReplacing(!isReplacing)}>
          {isReplacing ? "Use the saved password" : "Type another password"}
        </Button>
      )}
      <p class="hint">
        Palfrey fills it in, and doesn't show it to the agent.{" "}
        {isChoosing && "“Always” holds for this login alone, in the task's later runs too. "}
        Open until {soon(question.expires_at)}.
      </p>
    </Callout>
  );
}

function Site({ secret: { origin, username, warnings } }: { secret: SecretQuestion }) {
  return (
    <>
      <dl class="card site">
        <dt>Site</dt>
        <dd>
          <Origin origin={origin} />
        </dd>
        <dt>Username</dt>
        <dd>
          <Visible text={username} />
        </dd>
      </dl>
      {warnings.map((warning) => (
        <p key={warning} class="caution">
          <Icon name="alert" label="Warning" />
          <span>{warning}</span>
        </p>
      ))}
    </>
  );
}

interface FormProps {
  kind: SecretKind;
  replaces: boolean;
  isOff: boolean;
  give: (secret: string, save: boolean) => void;
  deny: () => void;
}

function SecretForm({ kind, replaces, isOff, give, deny }: FormProps) {
  const [typed, setTyped] = useState("");
  // A typing error must not take the place of a password that works.
  const [saves, setSaves] = useState(!replaces);
  const [hasLetters, setHasLetters] = useState(false);
  const isCode = kind === "code";
  const isReady = typed !== "" && !isOff;
  const submit = () => {
    if (!isReady) return;
    give(typed, saves && !isCode);
    setTyped("");
  };
  return (
    <div class="stack">
      <SecretField
        label={isCode ? "Code" : "Password"}
        numeric={isCode && !hasLetters}
        value={typed}
        onValue={setTyped}
        onEnter={submit}
      />
      {isCode ? (
        <Switch label="It has letters" hint="For a phone's full keyboard." on={hasLetters} onChange={setHasLetters} />
      ) : (
        <Switch
          label="Save for next time"
          hint={replaces ? "It takes the saved one's place." : "Encrypted, on the host."}
          on={saves}
          onChange={setSaves}
        />
      )}
      <div class="actions fill">
        <Button disabled={isOff} onClick={deny}>
          {DENY}
        </Button>
        <Button look="primary" disabled={!isReady} onClick={submit}>
          Fill it in
        </Button>
      </div>
    </div>
  );
}
