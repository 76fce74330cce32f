// One issue as Linear has it now, and the way from it to a work item.
import type { LinearIssue } from "../../generated/protocol";
import { useQuery } from "../../state/hooks";
import { call } from "../../state/host";
import { to } from "../../state/routes";
import { literal, moment } from "../../text/format";
import { baseName } from "../../text/paths";
import { Icon } from "../../ui/Icon";
import { Screen, Section } from "../../ui/Screen";
import { Loading } from "../../ui/States";
import { Visible } from "../../ui/Visible";
import { Import } from "./Import";
import { IssueStateName } from "./IssueState";
import { LinearProblem } from "./LinearProblem";
import { OutLink } from "./OutLink";

export function IssueScreen({ name }: { name: string }) {
  const { value: issue, error, reload } = useQuery(() => call("linear.issue", { issue: name }), [name]);
  return (
    <Screen title={literal(issue?.key ?? name)} parent={to.issues()}>
      <LinearProblem error={error} retry={reload} />
      {issue ? <Body issue={issue} /> : !error && <Loading />}
    </Screen>
  );
}

function Body({ issue }: { issue: LinearIssue }) {
  const { item, project, assignee, description } = issue;
  return (
    <>
      <div class="row-body issue-head">
        <h2>
          <Visible text={issue.title} />
        </h2>
        <div class="meta">
          <IssueStateName state={issue.state} />
          {issue.gone && <span class="state bad">Archived or deleted</span>}
          {assignee !== null && <span>{literal(assignee)}</span>}
          <time dateTime={issue.updated_at}>{moment(issue.updated_at)}</time>
          <OutLink url={issue.url}>Open in Linear</OutLink>
        </div>
      </div>
      {item !== null && project !== null && (
        <div class="card rows">
          <a class="row" href={to.item({ project, id: item })}>
            <Icon name="branch" />
            <span class="row-body">
              <span class="row-title">Open its work item</span>
              <span class="hint">In {literal(baseName(project))}</span>
            </span>
            <Icon name="next" />
          </a>
        </div>
      )}
      <Section title="Description">
        <p class="card quoted">
          {description ? <Visible text={description} /> : <span class="faint">It has none.</span>}
        </p>
      </Section>
      <Import issue={issue} />
    </>
  );
}
