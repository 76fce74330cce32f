// Pushes to this browser, and the contact that the host gives to push services.
import { useState } from "preact/hooks";
import { inApp } from "../../android/bridge";
import type { Settings } from "../../generated/protocol";
import { needsInstalling } from "../../pairing/device";
import { useDraft } from "../../state/draft";
import { useAction } from "../../state/hooks";
import { hasSeveralHosts, shownHost } from "../../state/host";
import { canPush, isPushOn, pushProblem, switchPush, tell } from "../../state/push";
import { announce } from "../../ui/Announcer";
import { Button } from "../../ui/Button";
import { submitting, Switch, TextField } from "../../ui/Fields";
import { ActionProblem, Problem } from "../../ui/Problem";
import { Section } from "../../ui/Screen";

export function Notifications({ values }: { values: Settings }) {
  const lack = whyNot();
  return (
    <Section title="Notifications">
      <div class="card padded">
        {lack ? <p class="soft">{lack}</p> : <Pushes />}
        <Contact saved={values.push_contact ?? ""} />
      </div>
    </Section>
  );
}

function whyNot(): string | null {
  if (inApp) return "This app shows notifications by itself, with no push service. Android's settings switch them off.";
  if (needsInstalling()) return "On an iPhone or iPad, only the app on the Home Screen gets pushes.";
  if (!canPush) return "This browser can't get pushes.";
  return shownHost().pairing ? null : "Pushes go to paired browsers. You can pair this one under Hosts, below.";
}

function Pushes() {
  const host = shownHost();
  const [switching, testing] = [useAction(), useAction()];
  const [isSent, setSent] = useState(false);
  const test = async () => {
    setSent(false);
    await tell(host);
    await host.call("push.test", {});
    setSent(true);
  };
  return (
    <>
      <Switch
        label="Push to this device"
        hint={`Questions, confirmations, diffs and results${hasSeveralHosts.value ? ", from all your hosts" : ""}.`}
        on={isPushOn.value}
        onChange={(on) => switching.run(() => switchPush(on))}
      />
      <ActionProblem action={switching} />
      {pushProblem.value && <Problem error={pushProblem.value} />}
      {isPushOn.value && (
        <div class="actions beside">
          <Button icon="bell" busy={testing.busy} onClick={() => testing.run(test)}>
            Send a test
          </Button>
          <span class="hint" role="status">
            {isSent && "The push service took it."}
          </span>
        </div>
      )}
      {isPushOn.value && <ActionProblem action={testing} />}
    </>
  );
}

function Contact({ saved }: { saved: string }) {
  const host = shownHost();
  const [{ contact }, edit, discard] = useDraft("contact", { contact: saved });
  const saving = useAction();
  const save = async () => {
    host.settings.value = await host.call("settings.update", { push_contact: contact.trim() });
    discard();
    announce("Contact saved.");
  };
  return (
    <form class="stack" onSubmit={submitting(() => saving.run(save))}>
      <TextField
        label="Contact for push services"
        hint="Given in place of the app's address, which Apple refuses if it is a local name."
        placeholder="mailto:you@example.com"
        verbatim
        value={contact}
        onValue={(contact) => edit({ contact })}
      />
      <ActionProblem action={saving} />
      {contact !== saved && (
        <div class="actions fill">
          <Button look="primary" busy={saving.busy}>
            Save contact
          </Button>
        </div>
      )}
    </form>
  );
}
