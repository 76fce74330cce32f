// The fields for the events that start a task.
import { LinesField, Switch, TextField } from "../../../ui/Fields";
import { Icon } from "../../../ui/Icon";
import type { SavedProps } from "./form";
import { PhoneTriggers } from "./PhoneTriggers";

export function TriggerFields({ form, edit }: SavedProps) {
  return (
    <>
      <p class="remark notification">
        <Icon name="shield" />
        An event is text from outside. With any trigger here, this task's runs see none of your home folder beyond what
        you grant them.
      </p>
      <LinesField
        form={form}
        edit={edit}
        name="command"
        label="Command"
        hint="It is kept running in the task's sandbox. Each line that it prints is an event."
        placeholder="tail -n 0 -F errors.log"
      />
      <TextField
        label="Folder to watch"
        hint="Each file that is created, changed or deleted there is an event."
        placeholder="~/scans"
        verbatim
        value={form.folder}
        onValue={(folder) => edit({ folder })}
      />
      <Switch
        label="Webhook"
        hint="Each request is an event. Its address and secret show once the task is saved."
        on={form.webhook}
        onChange={(webhook) => edit({ webhook })}
      />
      <PhoneTriggers form={form} edit={edit} />
      <Switch
        label="A run for each event"
        hint="Otherwise one run takes all the events that wait."
        on={form.each}
        onChange={(each) => edit({ each })}
      />
    </>
  );
}
