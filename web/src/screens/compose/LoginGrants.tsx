// The saved logins that a task may use without asking first.
import { loginsInWords, STEERING } from "../../browser/grants";
import { Fold } from "../../ui/Fold";
import { Icon } from "../../ui/Icon";
import { LoginChoices } from "../browser/parts";
import type { FormProps } from "./form";

/** `isExposed` says that outside text can reach the task's runs. */
export function LoginGrants({ form, edit, isExposed = false }: FormProps & { isExposed?: boolean }) {
  const given = loginsInWords(form.allow);
  return (
    <>
      <Fold name="Saved logins" icon="key" summary={given.join(", ") || "Asks first"}>
        <LoginChoices form={form} edit={edit} />
      </Fold>
      {/* Outside the fold, since a trigger can be added while that is closed. */}
      {isExposed && given.length > 0 && (
        <p class="caution" role="status">
          <Icon name="alert" label="Warning" />
          <span>{STEERING}</span>
        </p>
      )}
    </>
  );
}
