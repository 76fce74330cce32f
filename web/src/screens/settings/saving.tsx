// What the forms of settings share: a draft that outlasts a reload, and the buttons that save or undo it.
import type { Methods } from "../../generated/protocol";
import { useDraft } from "../../state/draft";
import { useAction } from "../../state/hooks";
import { shownHost } from "../../state/host";
import { announce } from "../../ui/Announcer";
import { Button } from "../../ui/Button";
import { ActionProblem } from "../../ui/Problem";

export function useSettingsForm<F extends object>(
  name: string,
  saved: F,
  changes: (form: F) => Methods["settings.update"]["params"],
) {
  const [form, edit, discard] = useDraft(name, saved);
  const saving = useAction();
  const save = async () => {
    const host = shownHost();
    host.settings.value = await host.call("settings.update", changes(form));
    discard();
    announce("Settings saved.");
  };
  const footer = (complaint: string | null) => (
    <>
      <ActionProblem action={saving} />
      {JSON.stringify(form) !== JSON.stringify(saved) && (
        <div class="actions fill">
          <Button onClick={discard}>Undo</Button>
          <Button look="primary" busy={saving.busy} disabled={complaint !== null}>
            Save changes
          </Button>
        </div>
      )}
    </>
  );
  return { form, edit, saving, save, footer };
}
