// The fields for the linked phone's SMS and notifications as events.
import { askApp, inApp } from "../../../android/bridge";
import { useQuery } from "../../../state/hooks";
import { Choice, LinesField, Switch } from "../../../ui/Fields";
import { QueryProblem } from "../../../ui/Problem";
import { Hindrance } from "../../phone/parts";
import type { SavedProps } from "./form";

export function PhoneTriggers({ form, edit }: SavedProps) {
  return (
    <>
      <Switch
        label="Incoming SMS"
        hint="Each one to the linked phone is an event. It needs the Android app."
        on={form.onSms}
        onChange={(onSms) => edit({ onSms })}
      />
      {form.onSms && <Hindrance capability="sms-read" />}
      {form.onSms && (
        <LinesField
          form={form}
          edit={edit}
          name="senders"
          label="Senders"
          hint="A number or name on each line, or none for all. A sender can be faked."
        />
      )}
      <Switch
        label="Phone notifications"
        hint="Each one on the linked phone is an event. It needs the Android app."
        on={form.onNotification}
        onChange={(onNotification) => edit({ onNotification })}
      />
      {form.onNotification && <Hindrance capability="notifications" />}
      {form.onNotification && (
        <LinesField
          form={form}
          edit={edit}
          name="apps"
          label="Apps"
          hint="A name or package on each line, or none for all."
        />
      )}
      {form.onNotification && inApp && <AppPicker add={(app) => edit({ apps: `${form.apps}\n${app}`.trim() })} />}
    </>
  );
}

/** It adds the package, since any app can take another's name. */
function AppPicker({ add }: { add: (app: string) => void }) {
  const query = useQuery(() => askApp("apps", {}), []);
  const apps = (query.value ?? []).map((app): [string, string] => [app.package, app.name]);
  apps.sort(([, one], [, other]) => one.localeCompare(other));
  return (
    <>
      <Choice label="Add an app" options={[["", "Choose…"], ...apps]} value="" onValue={add} />
      <QueryProblem query={query} />
    </>
  );
}
