// The form that makes a work item with a boundary of the owner's choosing, and can run it at once.
import { useState } from "preact/hooks";
import type { Project, WorkView } from "../../generated/protocol";
import { useAction } from "../../state/hooks";
import { hostProblem, projects, shownHost } from "../../state/host";
import { replace, useWhileShown } from "../../state/router";
import { to } from "../../state/routes";
import { useDraft } from "../../state/draft";
import { Button } from "../../ui/Button";
import { AreaField, Choice, LinesField, submitting, TextField } from "../../ui/Fields";
import { ActionProblem } from "../../ui/Problem";
import { Screen } from "../../ui/Screen";
import { Empty, Loading } from "../../ui/States";
import { AddProject } from "../compose/AddProject";
import { CrewFields, crewOf } from "./Crew";
import { BLANK_ITEM, BOUNDARY, itemSpecOf } from "./form";
import { RiskField } from "./RiskField";

const MORE = [
  { name: "create", label: "Must create", hint: "Files that must be new." },
  { name: "modify", label: "Must modify", hint: "Files that must exist and change." },
  { name: "delete", label: "Must delete", hint: "Files that must be gone." },
  { name: "read", label: "Sources", hint: "If you name any, the agent sees only these and the paths to change." },
  { name: "checks", label: "Checks", hint: "Commands to pass, besides those in palfrey.toml." },
] as const;

export function NewItemScreen() {
  const repositories = projects.value?.filter((project) => project.is_git);
  const [first] = repositories ?? [];
  return (
    <Screen title="New work item" parent={to.work()}>
      {!repositories && !hostProblem.value && <Loading />}
      {repositories && (first ? <Editor repositories={repositories} first={first} /> : <NoRepository />)}
    </Screen>
  );
}

function NoRepository() {
  const [added, setAdded] = useState(false);
  return (
    <>
      <Empty icon="branch" title="No git project yet">
        <p role="status">
          {added
            ? "That folder is not a git repository. Add one that is."
            : "A work item is one change to a git repository."}
        </p>
      </Empty>
      <div class="card padded">
        <AddProject onAdded={() => setAdded(true)} />
      </div>
    </>
  );
}

function Editor({ repositories, first }: { repositories: Project[]; first: Project }) {
  const [form, edit, discard] = useDraft("item", BLANK_ITEM);
  const [added, setAdded] = useState<WorkView | null>(null);
  const host = shownHost();
  const adding = useAction();
  const starting = useAction();
  const whileShown = useWhileShown();
  const project = (repositories.find(({ path }) => path === form.project) ?? first).path;
  const isShared = (name: string) => repositories.filter((other) => other.name === name).length > 1;
  const ready = form.title.trim() !== "";
  const [moreAtFirst] = useState(MORE.some(({ name }) => form[name] !== ""));

  const show = (item: WorkView) => whileShown(() => replace(to.item(item)));
  const add = (andRun: boolean) =>
    adding.run(async () => {
      const item = await host.call("work.add", { project, spec: itemSpecOf(form) });
      discard();
      if (!andRun) return show(item);
      // An action of its own, so that trying again doesn't add the item twice.
      setAdded(item);
      starting.run(() =>
        host.call("work.run", { project: item.project, id: item.id, ...crewOf(form) }).then(() => show(item)),
      );
    });

  if (added) {
    if (!starting.error) return <Loading />;
    return (
      <>
        <Empty icon="branch" title="Added, but not started">
          <a href={to.item(added)}>Open the item</a>
        </Empty>
        <ActionProblem action={starting} />
      </>
    );
  }
  return (
    <form class="stack loose" onSubmit={submitting(() => ready && add(true))}>
      <div class="card padded">
        <Choice
          label="Project"
          options={repositories.map(({ path, name }) => [path, isShared(name) ? path : name])}
          value={project}
          onValue={(project) => edit({ project })}
        />
        <TextField
          label="Title"
          placeholder="Clean up the launch notes"
          value={form.title}
          onValue={(title) => edit({ title })}
        />
        <AreaField
          label="Goal"
          hint="What the builder should do. Left empty, it is the title."
          rows={3}
          value={form.goal}
          onValue={(goal) => edit({ goal })}
        />
      </div>
      <div class="card padded">
        <LinesField form={form} edit={edit} name="write" {...BOUNDARY} placeholder="docs/" />
        <RiskField value={form.risk} onChange={(risk) => edit({ risk })} />
        <details class="more" open={moreAtFirst}>
          <summary>More: exact changes, sources and checks</summary>
          <div class="stack">
            <p class="hint">One on each line.</p>
            {MORE.map((list) => (
              <LinesField key={list.name} form={form} edit={edit} {...list} />
            ))}
          </div>
        </details>
      </div>
      <div class="card padded">
        <CrewFields crew={form} edit={edit} />
      </div>
      <div class="dock stack">
        <ActionProblem action={adding} />
        <div class="actions fill">
          <Button disabled={!ready} onClick={() => add(false)}>
            Add for later
          </Button>
          <Button look="primary" icon="play" busy={adding.busy} disabled={!ready}>
            Add and run
          </Button>
        </div>
      </div>
    </form>
  );
}
