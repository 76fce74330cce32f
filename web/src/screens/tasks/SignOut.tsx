// Ends the sign-ins that a task's browser keeps from run to run.
import { useState } from "preact/hooks";
import { call } from "../../state/host";
import { Button } from "../../ui/Button";
import { Section } from "../../ui/Screen";
import { ConfirmSheet, useToggle } from "../../ui/Sheet";

export function SignOut({ task_id }: { task_id: string }) {
  const asking = useToggle();
  const [isDone, setDone] = useState(false);
  const signOut = () => call("browser.sign_out", { task_id }).then(() => setDone(true));
  return (
    <Section title="Browser">
      <div class="card padded">
        <p class="hint" role="status">
          {isDone ? "It is signed out of every site." : "Where a run of this task signs in, later runs stay signed in."}
        </p>
        <div class="actions">
          <Button onClick={asking.open}>Sign out of sites</Button>
        </div>
      </div>
      <ConfirmSheet title="Sign out of sites?" verb="Sign out" toggle={asking} act={signOut}>
        This deletes the task's cookies and all else that sites stored. Saved passwords stay, and so do the logins that
        it may use without asking.
      </ConfirmSheet>
    </Section>
  );
}
