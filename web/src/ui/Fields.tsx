// Form controls, each tied to its label and its hint.
import type { ComponentChildren, Ref, TargetedSubmitEvent } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

/** For paths and names, which a phone's keyboard must leave alone. */
export const VERBATIM = { autocapitalize: "off", autocomplete: "off", autocorrect: "off", spellcheck: false } as const;

export function submitting(act: () => void) {
  return (event: TargetedSubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    act();
  };
}

interface Control {
  id: string;
  "aria-describedby": string | undefined;
}

interface FieldProps {
  label: string;
  hint?: string;
  children: (control: Control) => ComponentChildren;
}

export function Field({ label, hint, children }: FieldProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": hint && `${id}-hint` })}
      {hint && (
        <p class="hint" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

interface TextFieldProps extends Omit<FieldProps, "children"> {
  value: string;
  onValue: (value: string) => void;
  placeholder?: string;
  verbatim?: boolean;
  inputMode?: "numeric" | "decimal" | "url";
}

export function TextField({ label, hint, onValue, verbatim, ...rest }: TextFieldProps) {
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <input
          {...control}
          {...rest}
          {...(verbatim && VERBATIM)}
          type="text"
          class={verbatim ? "mono" : undefined}
          onInput={(event) => onValue(event.currentTarget.value)}
        />
      )}
    </Field>
  );
}

interface ChoiceProps<T> extends Omit<FieldProps, "children"> {
  /** Each value with its name. */
  options: [T, string][];
  value: T;
  onValue: (value: T) => void;
}

export function Choice<T extends string>({ label, hint, options, value, onValue }: ChoiceProps<T>) {
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <select {...control} value={value} onChange={(event) => onValue(event.currentTarget.value as T)}>
          {options.map(([key, name]) => (
            <option key={key} value={key}>
              {name}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

interface SwitchProps {
  label: string;
  hint?: string;
  on: boolean;
  onChange: (on: boolean) => void;
}

export function Switch({ label, hint, on, onChange }: SwitchProps) {
  const id = useId();
  return (
    <button
      type="button"
      class="switch"
      role="switch"
      aria-checked={on}
      aria-labelledby={id}
      aria-describedby={hint && `${id}-hint`}
      onClick={() => onChange(!on)}
    >
      <span>
        <span id={id}>{label}</span>
        {hint && (
          <span class="hint" id={`${id}-hint`}>
            {hint}
          </span>
        )}
      </span>
      <span class="switch-track" />
    </button>
  );
}

interface TextAreaProps extends Partial<Control> {
  value: string;
  onValue: (value: string) => void;
  "aria-label"?: string;
  placeholder?: string;
  rows?: number;
  verbatim?: boolean;
  handle?: Ref<HTMLTextAreaElement>;
}

/** Grows with its text. Ctrl or Cmd with Enter submits its form, and Enter alone is always a new line. */
export function TextArea({ value, onValue, rows = 1, verbatim, handle, ...rest }: TextAreaProps) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const area = box.current?.querySelector("textarea");
    if (!box.current || !area) return;
    // The wrapper holds the height while the text is measured, or the page would shrink and scroll.
    box.current.style.height = `${box.current.offsetHeight}px`;
    area.style.height = "";
    if (value !== "" && area.scrollHeight > 0) area.style.height = `${area.scrollHeight + 2}px`;
    box.current.style.height = "";
  }, [value]);
  return (
    <div class="text-area" ref={box}>
      <textarea
        {...rest}
        {...(verbatim && VERBATIM)}
        class={verbatim ? "mono" : undefined}
        ref={handle}
        rows={rows}
        value={value}
        onInput={(event) => onValue(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
          event.preventDefault();
          event.currentTarget.form?.requestSubmit();
        }}
      />
    </div>
  );
}

export function AreaField({ label, hint, ...area }: Omit<FieldProps, "children"> & TextAreaProps) {
  return (
    <Field label={label} hint={hint}>
      {(control) => <TextArea {...control} {...area} />}
    </Field>
  );
}

interface LinesProps<Name extends string> extends Omit<FieldProps, "children"> {
  form: Record<NoInfer<Name>, string>;
  edit: (change: Partial<Record<NoInfer<Name>, string>>) => void;
  name: Name;
  placeholder?: string;
}

/** The part of a form that holds paths, commands or names, which are kept as they are typed. */
export function LinesField<Name extends string>({ form, edit, name, ...field }: LinesProps<Name>) {
  const change = (value: string) => edit({ [name]: value } as Record<Name, string>);
  return <AreaField {...field} verbatim value={form[name]} onValue={change} />;
}

export function Complaint({ text }: { text: string | null }) {
  return text === null ? null : (
    <p class="complaint" role="alert">
      {text}
    </p>
  );
}
