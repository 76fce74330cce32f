// The first screen: the composer, then what needs the owner on any host, and the runs that are working or have news.
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import type { Run } from "../../generated/protocol";
import { drafts } from "../../phone/drafts";
import { justPaired } from "../../state/gate";
import type { Host } from "../../state/held";
import { useAction } from "../../state/hooks";
import { hasNoAgent, hasSeveralHosts, hosts, reach, shownHost } from "../../state/host";
import { useRuns } from "../../state/lists";
import type { Paged } from "../../state/lists";
import { hasEnded } from "../../state/membership";
import { keyOf } from "../../state/queue";
import { Button } from "../../ui/Button";
import { Mark } from "../../ui/Icon";
import { Rows } from "../../ui/Lists";
import { ActionProblem, Problem } from "../../ui/Problem";
import { RunRow } from "../../ui/RunRow";
import { Screen, Section } from "../../ui/Screen";
import { Empty, ListEnd, Loading } from "../../ui/States";
import { WorkRow } from "../../ui/WorkRow";
import { Outgoing, WaitingPlans } from "../plans/parts";
import { Drafts } from "../phone/parts";
import { AbsentHosts, Farewell } from "./Absent";
import { AlertRow } from "./Alerts";
import { ComingUp } from "./ComingUp";
import { Composer } from "./Composer";
import { Letters } from "./Letters";
import { LinkOffer } from "./LinkOffer";
import { NoAgent } from "./NoAgent";
import { SecretAnswer } from "./SecretAnswer";
import { Updates } from "./Updates";

const RECENT_RUNS = 4;

export function InboxScreen() {
  const host = shownHost();
  const latest = useRuns({});
  const marking = useAction();
  // It stays once it has shown, since a refusal can come after the last plan has gone.
  const hadPlans = useRef(false);
  hadPlans.current ||= hosts.value.some(({ needs }) => needs.plans.items.value?.length);

  const loading = [...host.needs.lists, latest].some((list) => !list.items.value && !list.error.value);
  const recent = latest.items.value?.filter((run) => hasEnded(run) && !run.unread).slice(0, RECENT_RUNS) ?? [];
  // One that is offline would do it later, to runs that the owner has not seen.
  const reachable = hosts.value.filter(({ connection }) => connection.reach.value === "online");
  const markRead = () => Promise.all(reachable.map((each) => each.call("taskrun.mark_read", {})));
  const markAll = (
    <Button look="quiet" busy={marking.busy} onClick={() => marking.run(markRead)}>
      Mark all as read
    </Button>
  );

  return (
    <Screen title="Inbox" actions={<Mark />}>
      <Farewell />
      {justPaired.value === host.key && <LinkOffer />}
      <Composer />
      {drafts.value.length > 0 && <Drafts />}
      <Letters refused />
      <Letters refused={false} />
      {(!loading || reach.value === "offline" || hasSeveralHosts.value) && (
        <>
          <NeedsYou />
          {hadPlans.current && <Outgoing />}
          <AbsentHosts />
          <Group title="Working" list="working" />
          <Group title="Unread" list="unread" only={isNews} action={markAll} />
          <ActionProblem action={marking} />
          <Updates />
        </>
      )}
      {loading ? (
        <Loading />
      ) : (
        <>
          {hasNoAgent.value && <NoAgent />}
          {hosts.value.every(isQuiet) && drafts.value.length === 0 && !hasNoAgent.value && (
            <Empty icon={recent.length > 0 ? "check" : "inbox"} title="Nothing needs you">
              <p>Questions, diffs and finished runs will gather here. Runs carry on when you close this page.</p>
            </Empty>
          )}
          <ComingUp />
          {recent.length > 0 && (
            <Section title="Recent">
              <Rows>{runRows(recent.map((run) => ({ host, run })))}</Rows>
            </Section>
          )}
        </>
      )}
    </Screen>
  );
}

function isQuiet({ needs, outbox }: Host): boolean {
  if (outbox.letters.value.some(({ refusal }) => refusal)) return false;
  return (
    needs.count + needs.work.faults.value.length === 0 && needs.lists.every((list) => list.items.value?.length === 0)
  );
}

function isNews(run: Run): boolean {
  return hasEnded(run) && run.state !== "interrupted";
}

/** A first page that is still to come is left out, so that no host holds up the others. */
function hasEnd(list: Paged<unknown>): boolean {
  return list.error.value !== null || list.next.value !== null;
}

function everyRun(pick: (host: Host) => Run[]): { host: Host; run: Run }[] {
  const all = hosts.value.flatMap((host) => pick(host).map((run) => ({ host, run })));
  return hasSeveralHosts.value ? all.sort((a, b) => Date.parse(b.run.created_at) - Date.parse(a.run.created_at)) : all;
}

function runRows(runs: { host: Host; run: Run }[]) {
  return runs.map(({ host, run }) => (
    <li key={`${host.key} ${run.id}`}>
      <RunRow run={run} host={host} />
      {run.state === "needs-input" && <SecretAnswer key={run.question.id} host={host} run={run} />}
    </li>
  ));
}

function NeedsYou() {
  const all = hosts.value;
  const faults = all.flatMap(({ needs }) => needs.work.faults.value);
  const ends = all
    .flatMap(({ needs: { waiting, work, plans } }): Paged<unknown>[] =>
      waiting.next.value === null || work.error.value ? [waiting, work, plans] : [waiting, plans],
    )
    .filter(hasEnd);
  const hasRows = all.some(({ needs }) => needs.count > needs.planned.length);
  const hasPlans = all.some(({ needs }) => needs.planned.length > 0);
  if (!hasRows && !hasPlans && faults.length + ends.length === 0) return null;
  return (
    <Section title="Needs you">
      {hasRows && (
        <ul class="card rows">
          {all.flatMap((host) =>
            (host.info.value?.alerts ?? []).map((alert) => (
              <li key={`${host.key} ${alert.kind} ${alert.subject}`}>
                <AlertRow alert={alert} host={host} />
              </li>
            )),
          )}
          {runRows(everyRun(({ needs }) => needs.runs))}
          {all.flatMap((host) =>
            (host.needs.work.items.value ?? []).map((item) => (
              <li key={`${host.key} ${keyOf(item)}`}>
                <WorkRow item={item} host={host} />
              </li>
            )),
          )}
        </ul>
      )}
      {hasPlans && <WaitingPlans />}
      {faults.map((fault) => (
        <Problem key={fault.message} error={fault} />
      ))}
      {ends.map((list) => (
        <ListEnd key={list} list={list} />
      ))}
    </Section>
  );
}

interface GroupProps {
  title: string;
  list: "working" | "unread";
  only?: (run: Run) => boolean;
  action?: ComponentChildren;
}

function Group({ title, list, only = () => true, action }: GroupProps) {
  const runs = everyRun(({ needs }) => needs[list].items.value?.filter(only) ?? []);
  const ends = hosts.value.map(({ needs }) => needs[list]).filter(hasEnd);
  if (runs.length + ends.length === 0) return null;
  return (
    <Section title={title} action={action}>
      <Rows>{runRows(runs)}</Rows>
      {ends.map((end) => (
        <ListEnd key={end} list={end} />
      ))}
    </Section>
  );
}
