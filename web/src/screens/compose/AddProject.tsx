// Adds a folder of the host as a project, completing its path as it is typed.
import { useId, useRef, useState } from "preact/hooks";
import { useAction, useQuery } from "../../state/hooks";
import { call, info } from "../../state/host";
import { baseName, fromHome, slashed } from "../../text/paths";
import { Button } from "../../ui/Button";
import { Field, VERBATIM } from "../../ui/Fields";
import { Icon } from "../../ui/Icon";
import { ActionProblem } from "../../ui/Problem";

// Not a form, since it can sit inside the composer's.
export function AddProject({ onAdded }: { onAdded: (path: string) => void }) {
  const [typed, setTyped] = useState("");
  const [active, setActive] = useState(-1);
  const input = useRef<HTMLInputElement>(null);
  const listId = useId();
  const adding = useAction();
  // A half-typed path is often no path at all, which is not worth an error until the owner adds it.
  const folders = useQuery(() => call("host.folders", { prefix: typed || "~/" }), [typed]).value?.items ?? [];

  const type = (text: string) => {
    setTyped(text);
    setActive(-1);
  };
  const descend = (folder: string) => {
    type(`${fromHome(slashed(folder), info.peek()?.home_dir).replace(/\/$/, "")}/`);
    input.current?.focus();
  };
  const add = () => {
    if (typed.trim() === "") return;
    adding.run(async () => onAdded((await call("project.add", { path: typed.trim() })).path));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const folder = folders[active];
    if (step) {
      const next = Math.max(-1, Math.min(active + step, folders.length - 1));
      setActive(next);
      document.getElementById(`${listId}-${next}`)?.scrollIntoView({ block: "nearest" });
    } else if (event.key !== "Enter" || event.isComposing) return;
    else if (folder) descend(folder);
    else add();
    event.preventDefault();
  };

  return (
    <div class="stack">
      <Field
        label="Add a folder"
        hint="In a git repository, runs work in a private checkout. In any other folder they can change everything."
      >
        {(control) => (
          <div class="inline-form">
            <input
              {...control}
              {...VERBATIM}
              ref={input}
              type="text"
              class="mono"
              role="combobox"
              aria-autocomplete="list"
              aria-expanded={folders.length > 0}
              aria-controls={listId}
              aria-activedescendant={folders[active] && `${listId}-${active}`}
              placeholder="~/code/my-project"
              value={typed}
              onInput={(event) => type(event.currentTarget.value)}
              onKeyDown={onKeyDown}
            />
            <Button look="primary" busy={adding.busy} disabled={typed.trim() === ""} onClick={add}>
              Add
            </Button>
          </div>
        )}
      </Field>
      <ActionProblem action={adding} />
      <ul class="suggestions" id={listId} role="listbox" aria-label="Folders" hidden={folders.length === 0}>
        {folders.map((folder, index) => (
          <li
            key={folder}
            id={`${listId}-${index}`}
            role="option"
            aria-selected={index === active}
            onClick={() => descend(folder)}
          >
            <Icon name="folder" />
            {baseName(folder)}
          </li>
        ))}
      </ul>
    </div>
  );
}
