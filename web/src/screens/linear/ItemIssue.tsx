// A work item's issue as Palfrey last saw it, and the ways to plan a write to Linear.
import type { IssueLink, WorkView } from "../../generated/protocol";
import { to } from "../../state/routes";
import { literal } from "../../text/format";
import { Button } from "../../ui/Button";
import { Icon } from "../../ui/Icon";
import { Section } from "../../ui/Screen";
import { Sheet, useToggle } from "../../ui/Sheet";
import { IssueStateName, toneOf } from "./IssueState";
import { OutLink } from "./OutLink";
import { CommentForm, CreateForm, MoveForm } from "./Wishes";

export function ItemIssue({ item, isConnected }: { item: WorkView; isConnected: boolean }) {
  const { issue } = item;
  const [commenting, moving, creating] = [useToggle(), useToggle(), useToggle()];
  return (
    <Section title="Linear issue">
      <div class="card plan">
        {issue ? <Issue issue={issue} isConnected={isConnected} /> : <p class="soft">This item has none.</p>}
        {isConnected && (
          <div class="actions fill">
            {issue && <Button onClick={commenting.open}>Comment</Button>}
            {issue && <Button onClick={moving.open}>Move</Button>}
            <Button onClick={creating.open}>New issue</Button>
          </div>
        )}
      </div>
      {issue && (
        <>
          <Sheet title={`Comment on ${literal(issue.key)}`} toggle={commenting}>
            <CommentForm item={item} sheet={commenting} />
          </Sheet>
          <Sheet title={`Move ${literal(issue.key)}`} toggle={moving}>
            <MoveForm item={item} issue={issue} sheet={moving} />
          </Sheet>
        </>
      )}
      <Sheet title="New issue" toggle={creating}>
        <CreateForm item={item} sheet={creating} />
      </Sheet>
    </Section>
  );
}

function Issue({ issue, isConnected }: { issue: IssueLink; isConnected: boolean }) {
  return (
    <>
      <div class="lead">
        <span class={`disc ${toneOf(issue.state)}`}>
          <Icon name="issue" />
        </span>
        <div class="row-body">
          <h3>{literal(issue.key)}</h3>
          <div class="meta">
            <IssueStateName state={issue.state} />
            <OutLink url={issue.url}>Open in Linear</OutLink>
          </div>
        </div>
      </div>
      {issue.edited && (
        <p class="caution">
          <Icon name="edit" />
          <span>
            Its text was edited after this item was made from it. The item has not changed.{" "}
            {isConnected && <a href={to.issue(issue.key)}>Read it as it is now</a>}
          </span>
        </p>
      )}
    </>
  );
}
