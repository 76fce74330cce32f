// Where a prompt is written and started as a one-off run.
import { useRef } from "preact/hooks";
import { loginsInWords } from "../../browser/grants";
import { PROMPT_BYTES } from "../../generated/protocol";
import type { RunView } from "../../generated/protocol";
import { grantsInWords } from "../../phone/grants";
import { findAgent, reach, shownHost } from "../../state/host";
import type { Letter } from "../../state/outbox";
import { go, useWhileShown } from "../../state/router";
import { to } from "../../state/routes";
import { useDraft } from "../../state/draft";
import { overLimit } from "../../text/format";
import { AttachButton, Attached, useAttachments } from "../../ui/Attachments";
import { Button } from "../../ui/Button";
import { Complaint, submitting, TextArea } from "../../ui/Fields";
import { Icon } from "../../ui/Icon";
import { Sheet, useToggle } from "../../ui/Sheet";
import { Unsent } from "../../ui/Unsent";
import { BLANK, formOf, optionCount, rejoin, specOf } from "../compose/form";
import { LoginGrants } from "../compose/LoginGrants";
import { Options } from "../compose/Options";
import { PhoneGrants } from "../compose/PhoneGrants";
import { AgentPicker, chosenAgent, ProjectNote, ProjectPicker } from "../compose/Pickers";

export function Composer() {
  const [form, edit] = useDraft("composer", BLANK);
  const files = useAttachments("composer");
  const { outbox } = shownHost();
  const box = useRef<HTMLTextAreaElement>(null);
  const options = useToggle();
  const whileShown = useWhileShown();
  const agent = chosenAgent(form);
  const complaint = overLimit(form.prompt, PROMPT_BYTES);
  const ready = form.prompt.trim() !== "" && complaint === null && !files.busy;
  const count = optionCount(form) + grantsInWords(form.allow, false).length + loginsInWords(form.allow).length;

  const show = (run: RunView | null) => run && whileShown(() => go(to.run(run.id)));
  const start = () => {
    if (!ready) return;
    const sent = outbox.post({ method: "task.run_oneoff", params: specOf({ ...form, agent }) }, files.take());
    // A prompt that waits out a time offline must not take over the screen whenever it gets through.
    if (reach.peek() !== "offline") void sent.then(show);
    // Access is given to one prompt, and never carries over to the next.
    edit({ ...BLANK, agent: form.agent, project: form.project });
  };
  const takeBack = (letter: Letter) => {
    if (letter.method !== "task.run_oneoff") return;
    edit({ ...formOf(letter.params), prompt: rejoin(letter.params.prompt, form.prompt) });
    files.restore(letter.files);
    box.current?.focus();
  };

  return (
    <div class="stack">
      <form class="composer" aria-label="New run" onSubmit={submitting(start)}>
        <TextArea
          aria-label="Prompt"
          placeholder="What should an agent do?"
          rows={2}
          handle={box}
          value={form.prompt}
          onValue={(prompt) => edit({ prompt })}
        />
        <AttachButton files={files} />
        <Attached files={files} />
        <div class="composer-bar">
          <AgentPicker form={form} edit={edit} />
          <ProjectPicker form={form} edit={edit} />
          <button
            type="button"
            class={`chip fixed ${count > 0 ? "attention" : ""}`}
            aria-haspopup="dialog"
            aria-label={count > 0 ? `Options: ${count} set` : "Options"}
            title="Options"
            onClick={options.open}
          >
            <Icon name="sliders" />
            {count > 0 && count}
          </button>
          <Button look="primary" icon="up" label="Start run" disabled={!ready} />
        </div>
      </form>
      <ProjectNote form={form} />
      <Complaint text={complaint ?? files.complaint} />
      {ready && findAgent(agent)?.scripted && (
        <p class="hint">The demo is a script and no AI. It plays the same part whatever you write.</p>
      )}
      {outbox.letters.value
        .filter((letter) => letter.method === "task.run_oneoff")
        .map((letter) => (
          <Unsent key={letter.id} letter={letter} onEdit={takeBack} onSent={show} />
        ))}
      <Sheet title="Options" toggle={options}>
        <Options form={form} edit={edit} />
        <div class="steps parts">
          <PhoneGrants form={form} edit={edit} />
          <LoginGrants form={form} edit={edit} />
        </div>
        <Button look="primary" onClick={options.close}>
          Done
        </Button>
      </Sheet>
    </div>
  );
}
