// What starts a task, and the terms on which its runs work.
import type { Task, Template } from "../../generated/protocol";
import { limitsInWords, taskDefaults } from "../../schedule/limits";
import { hasEvents, HOME_CLOSED } from "../../schedule/sources";
import { isElsewhere, modern, slot } from "../../schedule/zones";
import { now } from "../../state/ambient";
import { useAction } from "../../state/hooks";
import { agentName, call, isGit, settings } from "../../state/host";
import { withoutColours } from "../../text/format";
import { AccessFacts, AgentOptionFacts, Exact, Fact, Path, ProjectFact, WorksFact } from "../../ui/Facts";
import { Switch } from "../../ui/Fields";
import { ActionProblem } from "../../ui/Problem";
import { Section } from "../../ui/Screen";
import { Visible } from "../../ui/Visible";
import { lacksPlan, nextRun } from "./standing";

export function When({ task }: { task: Task }) {
  const switching = useAction();
  const { command, folder, webhook, sms, notification, each } = task.triggers;
  const isScheduled = task.standing.words.length > 0;
  return (
    <Section title="When it runs">
      <dl class="facts card">
        {isScheduled && <ScheduleFacts task={task} />}
        {command !== null && (
          <Fact name="Command">
            <span class="mono verbatim">
              <Visible text={command} />
            </span>
          </Fact>
        )}
        {task.standing.complaint !== null && (
          <Fact name="Its errors">
            <span class="mono verbatim">
              <Visible text={withoutColours(task.standing.complaint).trimEnd()} />
            </span>
            <span class="hint">The last that the command wrote to standard error.</span>
          </Fact>
        )}
        {folder !== null && (
          <Fact name="Watches">
            <Path path={folder} />
          </Fact>
        )}
        {webhook && <Fact name="Webhook">On each request</Fact>}
        {sms && <Fact name="SMS">From {sms.join(", ") || "anyone"}</Fact>}
        {notification && <Fact name="Apps">Notifications of {notification.join(", ") || "any app"}</Fact>}
        {hasEvents(task.triggers) && <Fact name="Events">{each ? "A run for each" : "One run for all that wait"}</Fact>}
        {!isScheduled && !hasEvents(task.triggers) && <Fact name="Schedule">None. It runs when you start it.</Fact>}
      </dl>
      <div class="card padded">
        <Switch
          label="Enabled"
          hint="A disabled task keeps its schedule and triggers, and still runs when you start it."
          on={task.enabled}
          onChange={(enabled) => switching.run(() => call("task.update", { id: task.id, enabled }))}
        />
        <ActionProblem action={switching} />
      </div>
    </Section>
  );
}

function ScheduleFacts({ task }: { task: Task }) {
  const { words } = task.standing;
  const next = nextRun(task);
  const { zone, overlap } = task.schedule;
  return (
    <>
      <Fact name="Schedule">
        {words.map((part, index) => (
          <div key={index} class="schedule-part">
            {part}
          </div>
        ))}
        <span class="hint">
          {zone && `In ${modern(zone)}. `}
          If the last run hasn't ended, a slot {overlap === "skip" ? "is skipped" : "waits for it"}.
        </span>
      </Fact>
      <Fact name="Next">
        {next ? <time dateTime={next}>{slot(next, now.value, zone)}</time> : noNext(task)}
        {next && isElsewhere(zone) && <span class="hint">{slot(next, now.value)} here</span>}
      </Fact>
    </>
  );
}

function noNext(task: Task): string {
  if (!task.enabled) return "None while it is disabled";
  return lacksPlan(task) ? "None until it has a plan" : "All its times have passed";
}

export function Terms({ task }: { task: Task }) {
  const events = hasEvents(task.triggers);
  return (
    <Section title="Details">
      <dl class="facts card">
        <Fact name="Agent">{agentName(task.agent)}</Fact>
        <AgentOptionFacts task={task} />
        <ProjectFact project={task.project} />
        {isGit(task.project) && <WorksFact inPlace={task.in_place} />}
        {isGit(task.project) && !task.in_place && <TemplateFacts template={task.template} />}
        <Fact name="Starts">{task.confirm ? "After you confirm" : "At once"}</Fact>
        <Fact name="Limits">{limitsInWords(task.limits, taskDefaults(settings.value?.limits, events))}</Fact>
        <AccessFacts access={task.access} />
        {(events || task.standing.home_closed) && <Fact name="Home">{HOME_CLOSED}</Fact>}
        <Fact name="Notes">
          <Path path={task.notes_dir} />
          <span class="hint">This folder lasts from run to run.</span>
        </Fact>
      </dl>
    </Section>
  );
}

function TemplateFacts({ template: { boundary, risk, checks, reviewer } }: { template: Template }) {
  const lines = (values: string[]) =>
    values.map((value) => (
      <div key={value}>
        <Exact text={value} />
      </div>
    ));
  return (
    <>
      <Fact name="Boundary">{boundary.length > 0 ? lines(boundary) : "All that isn't protected"}</Fact>
      {risk && <Fact name="Risk">{risk}</Fact>}
      {checks.length > 0 && <Fact name="Checks">{lines(checks)}</Fact>}
      {reviewer && <Fact name="Reviewer">{agentName(reviewer)}</Fact>}
    </>
  );
}
