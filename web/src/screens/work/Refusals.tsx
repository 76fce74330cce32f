// The two ways of saying no to an item, each a button that asks for the owner's words.
import { PROMPT_BYTES } from "../../generated/protocol";
import type { WorkView } from "../../generated/protocol";
import { useAction } from "../../state/hooks";
import { call } from "../../state/host";
import { useWhileShown } from "../../state/router";
import { useDraft } from "../../state/draft";
import { overLimit } from "../../text/format";
import { Button } from "../../ui/Button";
import { AreaField, Complaint, submitting } from "../../ui/Fields";
import { ActionProblem } from "../../ui/Problem";
import { toTop } from "../../ui/Screen";
import { Sheet, useToggle } from "../../ui/Sheet";
import type { Toggle } from "../../ui/Sheet";

export function RequestChanges({ item: { project, id, base } }: { item: WorkView }) {
  const sheet = useToggle();
  return (
    <>
      <Button onClick={sheet.open}>Request changes</Button>
      <Sheet title="Request changes" toggle={sheet}>
        <Reason
          draft={`changes.${id}`}
          label="What should change?"
          hint={base?.in_tree ? "Your agent finds this in its brief." : "The builder gets this, and carries on."}
          verb="Send back"
          sheet={sheet}
          send={(comment) => call("work.request_changes", { project, id, comment })}
        />
      </Sheet>
    </>
  );
}

export function Reject({ item: { project, id } }: { item: WorkView }) {
  const sheet = useToggle();
  return (
    <>
      <Button onClick={sheet.open}>Reject</Button>
      <Sheet title="Reject this item?" toggle={sheet}>
        <Reason
          draft={`rejection.${id}`}
          label="Reason (optional)"
          hint="The item is closed for good. Its record stays."
          verb="Reject item"
          final
          sheet={sheet}
          send={(reason) => call("work.reject", { project, id, reason: reason || undefined })}
        />
      </Sheet>
    </>
  );
}

interface ReasonProps {
  draft: string;
  label: string;
  hint: string;
  verb: string;
  /** It can't be undone, and needs no words. */
  final?: boolean;
  sheet: Toggle;
  send: (text: string) => Promise<unknown>;
}

function Reason({ draft, label, hint, verb, final = false, sheet, send }: ReasonProps) {
  const [{ text }, edit, discard] = useDraft(draft, { text: "" });
  const action = useAction();
  const whileShown = useWhileShown();
  const complaint = overLimit(text, PROMPT_BYTES);
  const ready = complaint === null && (final || text.trim() !== "");
  const submit = async () => {
    await send(text.trim());
    discard();
    sheet.close();
    whileShown(toTop);
  };
  return (
    <form class="stack loose" onSubmit={submitting(() => ready && action.run(submit))}>
      <AreaField label={label} hint={hint} rows={3} value={text} onValue={(text) => edit({ text })} />
      <Complaint text={complaint} />
      <ActionProblem action={action} />
      <div class="actions fill">
        <Button onClick={sheet.close}>Cancel</Button>
        <Button look={final ? "danger" : "primary"} busy={action.busy} disabled={!ready}>
          {verb}
        </Button>
      </div>
    </form>
  );
}
