// A prompt or message that the host hasn't taken: on its way, or refused with its text intact.
import type { ComponentChildren } from "preact";
import type { RunView } from "../generated/protocol";
import { reach, shownHost } from "../state/host";
import { isErased, isInDoubt, textOf } from "../state/outbox";
import type { Letter } from "../state/outbox";
import { Uploads } from "./Attachments";
import { Button } from "./Button";
import { Problem } from "./Problem";

export function Bubble({ text, note, children }: { text: string; note?: string; children?: ComponentChildren }) {
  return (
    <div class={`said ${note ? "tentative" : ""}`}>
      <span class="unseen">You: </span>
      <div class="bubble" tabIndex={isLong(text) ? 0 : undefined} data-long={isLong(text) || undefined}>
        {text}
      </div>
      {children}
      {note && <p class="hint">{note}</p>}
    </div>
  );
}

function isLong(text: string): boolean {
  return text.length > 600 || text.split("\n").length > 12;
}

interface Props {
  letter: Letter;
  /** Takes the letter back into the box where it was written. */
  onEdit: (letter: Letter) => void;
  onSent?: (run: RunView | null) => void;
}

export function Unsent({ letter, onEdit, onSent }: Props) {
  const text = textOf(letter);
  const { outbox } = shownHost();
  const files = <Uploads files={letter.files ?? []} isStopped={letter.refusal !== undefined} />;
  const edit = () => {
    onEdit(letter);
    outbox.withdraw(letter);
  };
  const choices = (
    <>
      <Button onClick={edit}>Edit</Button>
      <Button look="quiet" onClick={() => outbox.discard(letter)}>
        Discard
      </Button>
    </>
  );
  if (!letter.refusal) {
    const waiting = `Pending until the host is back.${letter.volatile ? " Keep this page open." : ""}`;
    return (
      <div class="unsent">
        <Bubble text={text} note={reach.value === "online" ? "Sending…" : waiting}>
          {files}
        </Bubble>
        {!letter.sentBy && <div class="actions">{choices}</div>}
      </div>
    );
  }
  if (isErased(letter)) {
    return (
      <Problem error={letter.refusal}>
        <Button onClick={() => outbox.discard(letter)}>Dismiss</Button>
      </Problem>
    );
  }
  return (
    <div class="stack">
      <Bubble text={text} note={isInDoubt(letter) ? "May have been sent" : "Not sent"}>
        {files}
      </Bubble>
      <Problem error={letter.refusal} retry={() => void outbox.postAgain(letter).then(onSent)}>
        {choices}
      </Problem>
    </div>
  );
}
