// The settings that keep runs in bounds with nobody there: how many, how long, how much, and how long they are kept.
import type { Settings } from "../../generated/protocol";
import { HOST_DEFAULTS } from "../../schedule/limits";
import { to } from "../../state/routes";
import { plural } from "../../text/format";
import { Complaint, submitting, Switch, TextField } from "../../ui/Fields";
import { LimitFields } from "../../ui/LimitFields";
import { Section } from "../../ui/Screen";
import { ConfirmSheet, useToggle } from "../../ui/Sheet";
import { boundsChanges, boundsComplaint, boundsOf, deletesMore } from "./bounds";
import { useSettingsForm } from "./saving";

export function Unattended({ values }: { values: Settings }) {
  const { form, edit, saving, save, footer } = useSettingsForm("bounds", boundsOf(values), (bounds) =>
    boundsChanges(values, bounds),
  );
  const deleting = useToggle();
  const complaint = boundsComplaint(form);
  const submit = () => {
    if (complaint !== null) return;
    if (deletesMore(values, form)) deleting.open();
    else saving.run(save);
  };
  const usage = (
    <a class="button quiet" href={to.usage}>
      See usage
    </a>
  );

  return (
    <Section title="Limits and upkeep" action={usage}>
      <form class="card padded" onSubmit={submitting(submit)}>
        <div class="field-grid">
          <TextField
            label="Runs at once"
            hint="One that waits for you doesn't count."
            inputMode="numeric"
            value={form.parallel}
            onValue={(parallel) => edit({ parallel })}
          />
          <TextField
            label="Hours to confirm"
            hint="Then an unconfirmed run expires."
            inputMode="decimal"
            value={form.confirmHours}
            onValue={(confirmHours) => edit({ confirmHours })}
          />
        </div>
        <fieldset>
          <legend>Timeout and daily caps</legend>
          <div class="stack">
            <p class="hint">
              The minutes are for tasks that set none, and the daily caps are for all runs together. 0 means no limit.
            </p>
            <LimitFields form={form.limits} defaults={HOST_DEFAULTS} onChange={(limits) => edit({ limits })} />
          </div>
        </fieldset>
        <fieldset>
          <legend>The host</legend>
          <div class="stack loose">
            <TextField
              label="Days to keep runs"
              hint="Runs that ended longer ago are deleted. 0 keeps everything."
              inputMode="numeric"
              value={form.keepDays}
              onValue={(keepDays) => edit({ keepDays })}
            />
            <Switch
              label="Keep awake"
              hint="Stops idle sleep while a run works."
              on={form.keepAwake}
              onChange={(keepAwake) => edit({ keepAwake })}
            />
          </div>
        </fieldset>
        <Complaint text={complaint} />
        {footer(complaint)}
      </form>
      <ConfirmSheet title="Delete older runs?" verb="Save and delete" toggle={deleting} act={save}>
        Every run that ended over {plural(Number(form.keepDays), "day")} ago is deleted now, with its transcript and
        files, and others as they reach that age. This can't be undone.
      </ConfirmSheet>
    </Section>
  );
}
