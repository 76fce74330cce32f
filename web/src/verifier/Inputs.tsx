// The three things that the page takes, each with its pickers and with how it was understood.
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { Button } from "../ui/Button";
import type { Checked } from "./check";
import { hovered } from "./dropping";
import { pickedFolder } from "./given";
import { Names } from "./Names";
import { nameOf } from "./placing";
import { add, batches, keys, outcome, proof } from "./state";

export function Inputs() {
  const now = outcome.value;
  const keysRow = useRef<HTMLElement>(null);
  const given = batches.value.flatMap(({ files, folders }) => [
    ...folders.map(({ name }) => `${name}/`),
    ...files.filter((file) => file !== proof.value).map(({ name }) => name),
  ]);
  const addFolder = (files: File[]) => {
    const folder = pickedFolder(files);
    if (folder) add({ files: [], folders: [folder] });
  };
  const removeKeys = () => {
    keys.value = null;
    keysRow.current?.querySelector<HTMLElement>(".plain")?.focus();
  };
  return (
    <div class="card inputs">
      <section aria-label="The proof">
        <div>
          <h2>The proof</h2>
          <p>
            {proof.value ? <Names names={[proof.value.name]} /> : "A file that ends in .intoto.jsonl or .pcaw.json."}
          </p>
        </div>
        <div class="actions">
          <Picker take={(files) => add({ files, folders: [], isProof: true })}>Choose proof</Picker>
        </div>
      </section>
      <section aria-label="Its files">
        <div>
          <h2>Its files</h2>
          <p>{given.length > 0 ? <Names names={given} /> : "The changed files, or a folder that holds them."}</p>
          {now?.kind === "checked" && <Understood {...now} />}
        </div>
        <div class="actions">
          <Picker kind="multiple" take={(files) => add({ files, folders: [] })}>
            Choose files
          </Picker>
          <Picker kind="webkitdirectory" take={addFolder}>
            Choose folder
          </Picker>
        </div>
      </section>
      <section
        aria-label="Keys that you trust"
        data-takes="keys"
        class={hovered.value === "keys" ? "hovered" : undefined}
        ref={keysRow}
      >
        <div>
          <h2>Keys that you trust</h2>
          {keys.value ? (
            <p>
              <Names names={[keys.value.name]} />
            </p>
          ) : (
            <p>
              Optional. What <code class="command">palfrey proof keys</code> prints for its owner. Get them by another
              way than the proof.
            </p>
          )}
        </div>
        <div class="actions">
          <Picker take={([file]) => (keys.value = file ?? null)}>Choose keys</Picker>
          {keys.value && (
            <Button look="quiet" onClick={removeKeys}>
              Remove keys
            </Button>
          )}
        </div>
      </section>
    </div>
  );
}

function Understood({ summary, placing: { places, mounts, unused }, unseen }: Checked) {
  if (summary.properties.length === 0) return null;
  const loose = [...places].filter(([, { folder }]) => !folder).map(([path]) => path);
  const nested = loose.filter((path) => path.includes("/"));
  const inner = [...mounts.values()].filter(Boolean);
  const isShared = new Set(loose.map(nameOf)).size < loose.length;
  const strays = unused.map(({ name }) => name).filter((name) => name !== proof.value?.name);
  const hasKeys = strays.some((name) => /keys/i.test(name));
  const notes: [string[], string, string][] = [
    [nested, isShared ? "Matched by name, and by digest where names repeat: " : "Matched by name: ", "."],
    [inner, "Taken as a folder inside the repository: ", "."],
    [strays, "Not used: ", hasKeys ? ". Keys count only if you choose them below." : "."],
    [unseen, "The work deleted ", ". Only a folder can show that."],
  ];
  return (
    <>
      {notes.map(
        ([names, before, after]) =>
          names.length > 0 && (
            <p key={before} class="hint">
              {before}
              <Names names={names} />
              {after}
            </p>
          ),
      )}
    </>
  );
}

interface PickerProps {
  kind?: "multiple" | "webkitdirectory";
  take: (files: File[]) => void;
  children: ComponentChildren;
}

function Picker({ kind, take, children }: PickerProps) {
  const input = useRef<HTMLInputElement>(null);
  const picked = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    const files = [...(currentTarget.files ?? [])];
    // Or picking the same file again, after an edit, would be no change.
    currentTarget.value = "";
    if (files.length > 0) take(files);
  };
  return (
    <>
      <Button onClick={() => input.current?.click()}>{children}</Button>
      <input type="file" hidden ref={input} onChange={picked} {...(kind && { [kind]: true })} />
    </>
  );
}
