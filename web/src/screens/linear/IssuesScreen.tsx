// Linear's open issues. They are read when the owner asks, and never on the feed's word.
import type { LinearIssue } from "../../generated/protocol";
import { now } from "../../state/ambient";
import { useQuery } from "../../state/hooks";
import { call } from "../../state/host";
import { PAGE_ITEMS } from "../../state/lists";
import { usePages } from "../../state/pages";
import { useLinear } from "../../state/records";
import { replace } from "../../state/router";
import { to } from "../../state/routes";
import { ago, literal } from "../../text/format";
import { Button } from "../../ui/Button";
import { Choice } from "../../ui/Fields";
import { Icon } from "../../ui/Icon";
import { Rows } from "../../ui/Lists";
import { QueryProblem } from "../../ui/Problem";
import { Screen } from "../../ui/Screen";
import { Empty, ListEnd, Loading } from "../../ui/States";
import { IssueStateName, toneOf } from "./IssueState";
import { LinearProblem } from "./LinearProblem";
import { listTeams, teamOptions } from "./pickers";

export function IssuesScreen({ team }: { team: string }) {
  const linear = useLinear();
  return (
    <Screen title="Linear issues" parent={to.work()}>
      <QueryProblem query={linear} />
      {!linear.value && !linear.error && <Loading />}
      {linear.value?.key === null && (
        <Empty icon="issue" title="Linear is not connected">
          <p>Turn its issues into work items. Nothing is written back until you approve it.</p>
          <a class="button primary" href={to.linear}>
            Connect Linear
          </a>
        </Empty>
      )}
      {linear.value?.key && <Issues team={team} />}
    </Screen>
  );
}

function Issues({ team }: { team: string }) {
  const teams = useQuery(listTeams, []);
  const list = usePages(
    (cursor) => call("linear.issues", { team: team || undefined, cursor, limit: PAGE_ITEMS }),
    [team],
  );
  // An issue that changes between two pages can be on both.
  const issues = [...new Map(list.items.value?.map((issue) => [issue.id, issue])).values()];
  const options = teamOptions(teams.value ?? []);
  if (team && !options.some(([key]) => key === team)) options.push([team, literal(team)]);
  const again = (load: Promise<void>) => {
    void load;
    if (teams.error) teams.reload();
  };
  const error = list.error.value;
  return (
    <>
      <div class="issue-filter">
        <Choice
          label="Team"
          options={[["", "All teams"], ...options]}
          value={team}
          onValue={(key) => replace(to.issues(key))}
        />
        <Button icon="retry" label="Refresh" busy={list.loading.value} onClick={() => again(list.latest())} />
      </div>
      {!error && <LinearProblem error={teams.error} retry={teams.reload} />}
      {list.items.value?.length === 0 && !error && (
        <Empty icon="check" title="No open issues">
          <p>Completed and cancelled ones are left out.</p>
        </Empty>
      )}
      <Rows>
        {issues.map((issue) => (
          <li key={issue.id}>
            <IssueRow issue={issue} />
          </li>
        ))}
      </Rows>
      {error ? <LinearProblem error={error} retry={() => again(list.load())} /> : <ListEnd list={list} />}
    </>
  );
}

function IssueRow({ issue }: { issue: LinearIssue }) {
  return (
    <a class="row run-row" href={to.issue(issue.key)}>
      <span class={`disc ${toneOf(issue.state)}`}>
        <Icon name="issue" />
      </span>
      <span class="row-body">
        <span class="row-head">
          <span class="row-title">{literal(issue.title)}</span>
          <time dateTime={issue.updated_at}>{ago(issue.updated_at, now.value)}</time>
        </span>
        <span class="meta">
          <span>{literal(issue.key)}</span>
          <IssueStateName state={issue.state} />
          {issue.assignee !== null && <span class="shrinks">{literal(issue.assignee)}</span>}
          {issue.item !== null && <span class="state good">Has a work item</span>}
        </span>
      </span>
    </a>
  );
}
