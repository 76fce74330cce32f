// A run's files and facts, and what can be done with it as a whole.
import { useState } from "preact/hooks";
import { imageType } from "../../files/content";
import type { Run } from "../../generated/protocol";
import { HOME_CLOSED, SOURCES, triggerName } from "../../schedule/sources";
import { useAction, useQuery } from "../../state/hooks";
import { agentName, call, info, shownHost } from "../../state/host";
import { hasEnded } from "../../state/membership";
import { plainText } from "../../state/plain";
import { useTask } from "../../state/records";
import { replace, useWhileShown } from "../../state/router";
import { to } from "../../state/routes";
import { remember, scopeOf } from "../../state/storage";
import { dollars, literal, moment, SANDBOX_NAMES, size, tokens } from "../../text/format";
import { Button } from "../../ui/Button";
import { Bullets, Fact, Path, ProjectFact, WorksFact } from "../../ui/Facts";
import { Switch } from "../../ui/Fields";
import { Icon } from "../../ui/Icon";
import { ActionProblem, QueryProblem } from "../../ui/Problem";
import { Unsandboxed } from "../../ui/RunState";
import { Section } from "../../ui/Screen";
import { ConfirmSheet, useToggle } from "../../ui/Sheet";
import { Loading } from "../../ui/States";

export function Details({ run }: { run: Run }) {
  return (
    <>
      <Section title="Files">
        <Files run={run} />
      </Section>
      <Section title="Details">
        <Facts run={run} />
      </Section>
      <Switch
        label="Plain text"
        hint="Shows the agent's words as written, not as Markdown."
        on={plainText.value}
        onChange={(on) => (plainText.value = on)}
      />
      <Actions run={run} />
    </>
  );
}

/** One page, which leads to the next. It is read again whenever the run changes state. */
function Files({ run, cursor }: { run: Run; cursor?: string }) {
  const query = useQuery(() => call("taskrun.files", { run_id: run.id, cursor }), [run.updated_at, cursor]);
  const [more, setMore] = useState(false);
  const page = query.value;
  if (!page) return query.error ? <QueryProblem query={query} /> : <Loading />;
  if (page.items.length === 0) return <p class="hint">Nothing in this run's folder{hasEnded(run) ? "" : " so far"}.</p>;
  return (
    <>
      <ul class="card rows">
        {page.items.map((file) => (
          <li key={file.path}>
            <a class="row file-row" href={to.file(run.id, file.path)}>
              <Icon name={imageType(file.path) ? "image" : "file"} />
              <span class="row-body">{literal(file.path)}</span>
              <span class="hint">{size(file.size)}</span>
            </a>
          </li>
        ))}
      </ul>
      {page.next !== null &&
        (more ? <Files run={run} cursor={page.next} /> : <Button onClick={() => setMore(true)}>Show more</Button>)}
    </>
  );
}

function Facts({ run }: { run: Run }) {
  const host = info.value?.sandbox;
  const limits = run.sandbox !== "none" && host?.kind === run.sandbox ? host.limits : [];
  return (
    <dl class="facts card">
      <Fact name="Agent">
        {agentName(run.agent)}
        {run.agent_version && <span class="hint">{run.agent_version}</span>}
      </Fact>
      {run.trigger && (
        <Fact name="Trigger">
          {triggerName(run.trigger)}
          <span class="hint">
            {run.trigger.source === "schedule" ? "For" : `${SOURCES[run.trigger.source]},`} {moment(run.trigger.at)}
          </span>
        </Fact>
      )}
      {run.turns > 0 && (
        <Fact name="Cost">
          {run.usage.cost_usd === null ? "Unknown" : dollars(run.usage.cost_usd)}
          <span class="hint">{tokens(run.usage)}</span>
        </Fact>
      )}
      <Fact name="Turns">{run.turns}</Fact>
      {run.sandbox && (
        <Fact name="Sandbox">
          {run.sandbox === "none" ? <Unsandboxed /> : SANDBOX_NAMES[run.sandbox]}
          {limits.length > 0 && (
            <details class="more">
              <summary>What it doesn't stop</summary>
              <Bullets items={limits} />
            </details>
          )}
        </Fact>
      )}
      {run.home_closed && <Fact name="Home">{HOME_CLOSED}</Fact>}
      {run.project && <ProjectFact project={run.project} />}
      {run.work && <WorksFact inPlace={false} />}
      {run.work?.item && (
        <Fact name="Work item">
          <a class="mono" href={to.item({ project: run.work.project, id: run.work.item })}>
            {run.work.item}
          </a>
        </Fact>
      )}
      <Fact name="Folder">
        <Path path={run.dir} />
      </Fact>
      <Fact name="Created">{moment(run.created_at)}</Fact>
      <Fact name="Id">
        <span class="mono">{run.id}</span>
      </Fact>
    </dl>
  );
}

function Actions({ run }: { run: Run }) {
  // A deleted task leaves its runs behind, and there is then nothing to offer for it.
  const task = useTask(run.task_id).value;
  const saving = useAction();
  const deleting = useToggle();
  const whileShown = useWhileShown();
  const save = () => saving.run(() => call("task.update", { id: run.task_id, one_off: false }));
  const remove = async () => {
    const host = shownHost();
    await host.call("taskrun.delete", { run_id: run.id });
    for (const draft of ["run", "withdrawn"]) remember(`${scopeOf(host.key)}draft.${draft}.${run.id}`, null);
    whileShown(() => replace(to.inbox));
  };
  return (
    <div class="stack">
      <div class="actions fill">
        {task?.one_off && (
          <Button icon="tasks" busy={saving.busy} onClick={save}>
            Save as task
          </Button>
        )}
        {task && !task.one_off && (
          <a class="button plain" href={to.task(task.id)}>
            <Icon name="tasks" />
            Open task
          </a>
        )}
        {hasEnded(run) && (
          <Button icon="trash" onClick={deleting.open}>
            Delete
          </Button>
        )}
      </div>
      <ActionProblem action={saving} />
      <ConfirmSheet title="Delete this run?" verb="Delete run" toggle={deleting} act={remove}>
        Its transcript and its folder are removed for good. Changes that it made in a project stay.
      </ConfirmSheet>
    </div>
  );
}
