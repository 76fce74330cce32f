// The queue of work items, across all projects.
import { keyOf, useQueue } from "../../state/queue";
import { replace } from "../../state/router";
import { to } from "../../state/routes";
import type { Shelf } from "../../state/routes";
import { Icon } from "../../ui/Icon";
import { Problem } from "../../ui/Problem";
import { Screen } from "../../ui/Screen";
import { Segments } from "../../ui/Segments";
import { Empty, ListEnd } from "../../ui/States";
import { WorkRow } from "../../ui/WorkRow";

const SHELVES = { waiting: "Waiting", underway: "Underway", closed: "Closed" };

const EMPTY: Record<Shelf, [title: string, text: string]> = {
  waiting: ["No work waits for you", "Send a prompt in a git project, and its diff comes here for your approval."],
  underway: ["No work is underway", "Items stay here while they are ready to run, being built or being reviewed."],
  closed: ["Nothing is closed yet", "Landed and rejected items are kept here, with their diffs and checks."],
};

export function WorkScreen({ shelf }: { shelf: Shelf }) {
  const queue = useQueue(shelf);
  const items = queue.items.value;
  const faults = queue.faults.value;
  const [title, text] = EMPTY[shelf];
  const add = (
    <div class="actions">
      <a class="button quiet" href={to.issues()}>
        <Icon name="issue" />
        Linear
      </a>
      <a class="button primary" href={to.newItem}>
        <Icon name="plus" />
        New item
      </a>
    </div>
  );
  return (
    <Screen title="Work" actions={add}>
      <Segments label="Show" names={SHELVES} value={shelf} onChange={(next) => replace(to.work(next))} />
      {faults.map((fault) => (
        <Problem key={fault.message} error={fault} />
      ))}
      {items?.length === 0 && faults.length === 0 && (
        <Empty icon="branch" title={title}>
          <p>{text}</p>
        </Empty>
      )}
      {items && items.length > 0 && (
        <div class="stack">
          <ul class="card rows">
            {items.map((item) => (
              <li key={keyOf(item)}>
                <WorkRow item={item} />
              </li>
            ))}
          </ul>
          {items.filter((item) => item.batchable).length > 1 && (
            <div class="actions fill">
              <a class="button plain" href={to.batch}>
                <Icon name="tasks" />
                Approve several together
              </a>
            </div>
          )}
        </div>
      )}
      <ListEnd list={queue} />
    </Screen>
  );
}
