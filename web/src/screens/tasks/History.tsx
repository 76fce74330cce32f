// What became of each of a task's slots and events.
import type { Fate, Occasion, Task } from "../../generated/protocol";
import { hasEvents, SOURCES } from "../../schedule/sources";
import { slot } from "../../schedule/zones";
import { now } from "../../state/ambient";
import { useChanges } from "../../state/hooks";
import { call } from "../../state/host";
import { usePages } from "../../state/pages";
import { to } from "../../state/routes";
import { plural } from "../../text/format";
import { Icon } from "../../ui/Icon";
import { PagedRows, ShowLatest } from "../../ui/Lists";
import { STATES } from "../../ui/RunState";
import type { Look } from "../../ui/RunState";
import { Section } from "../../ui/Screen";
import { Visible } from "../../ui/Visible";
import { Words } from "../../ui/Words";

const PAGE_ITEMS = 10;

const FATES: Record<Fate, Look> = {
  ran: { name: "Ran", icon: "play", tone: "good" },
  waiting: { name: "Waiting", icon: "clock", tone: "active" },
  missed: { name: "Missed", icon: "alert", tone: "attention" },
  skipped: { name: "Skipped", icon: "skip", tone: "calm" },
  dropped: { name: "Dropped", icon: "barred", tone: "bad" },
};

export function History({ task }: { task: Task }) {
  const { id } = task;
  const list = usePages((cursor) => call("task.history", { id, cursor, limit: PAGE_ITEMS }), [id]);
  useChanges((change) => {
    if (change.kind === "task" && change.task.id === id) list.changed();
    if (change.kind !== "run") return;
    const { run } = change;
    if (list.items.peek()?.some(({ run_id, status }) => run_id === run.id && status?.state !== run.state))
      list.changed();
  });

  const isUnattended = task.standing.words.length > 0 || hasEvents(task.triggers);
  if (!isUnattended && !list.items.value?.length) return null;
  return (
    <Section title="Slots and events" action={<ShowLatest list={list} />}>
      <PagedRows
        list={list}
        none="None yet. Each time that the task is due or triggered will be listed here, whether it ran or not."
        row={(occasion, index) => (
          <li key={index}>
            <Row occasion={occasion} />
          </li>
        )}
      />
    </Section>
  );
}

function Row({ occasion }: { occasion: Occasion }) {
  const { source, at, until, count, reason, run_id, status, text } = occasion;
  const { name } = FATES[occasion.fate];
  const { icon, tone } = status ? STATES[status.state] : FATES[occasion.fate];
  const [first, last] = [slot(at, now.value), slot(until, now.value)];
  const content = (
    <>
      <span class={`disc ${tone}`}>
        <Icon name={icon} />
      </span>
      <span class="row-body">
        <span class="row-title">
          {name}: {plural(count, source === "schedule" ? "slot" : "event")}
        </span>
        {reason && (
          <span class="reason">
            <Words text={reason} />
          </span>
        )}
        {text && (
          <span class="row-gist mono">
            <Visible text={text} />
          </span>
        )}
        <span class="meta">
          {status && <span class={`state ${STATES[status.state].tone}`}>{STATES[status.state].name}</span>}
          <span>{SOURCES[source]}</span>
          <time dateTime={at}>{first === last ? first : `${first} to ${last}`}</time>
        </span>
      </span>
    </>
  );
  if (run_id === null) return <div class="row run-row">{content}</div>;
  return (
    <a class="row run-row" href={to.run(run_id)}>
      {content}
      <Icon name="next" />
    </a>
  );
}
