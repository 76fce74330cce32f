// The one field in which a secret is typed. It is another site's, so no password manager may take it for this app's.
import { useLayoutEffect, useRef } from "preact/hooks";
import { Field, VERBATIM } from "../../ui/Fields";

/** Chromium ignores `autocomplete="off"` on a password, but leaves a one-time code alone. The rest is for extensions. */
const UNMANAGED = {
  autocomplete: "one-time-code",
  "data-1p-ignore": "",
  "data-bwignore": "",
  "data-lpignore": "true",
  "data-protonpass-ignore": "",
  "data-form-type": "other",
} as const;

interface Props {
  label: string;
  hint?: string;
  numeric?: boolean;
  value: string;
  onValue: (value: string) => void;
  onEnter: () => void;
}

/** Other browsers offer to save what a field holds when its form is submitted or it goes. So it has no form, and goes empty. */
export function SecretField({ label, hint, numeric, value, onValue, onEnter }: Props) {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    const input = field.current;
    return () => {
      if (input) input.value = "";
    };
  }, []);
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <input
          {...control}
          {...VERBATIM}
          {...UNMANAGED}
          ref={field}
          type="password"
          enterKeyHint="go"
          inputMode={numeric ? "numeric" : "text"}
          value={value}
          onInput={(event) => onValue(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && !event.isComposing && onEnter()}
        />
      )}
    </Field>
  );
}
