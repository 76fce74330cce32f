// Chooses what to show: the way in, or the present route's screen inside the app's frame.
import { useErrorBoundary, useLayoutEffect } from "preact/hooks";
import { explain } from "./connection/connection";
import { takesLinks } from "./connection/redeem";
import { alarms } from "./phone/attend";
import { BrowserScreen } from "./screens/browser/parts";
import { FileScreen } from "./screens/FileScreen";
import { HistoryScreen } from "./screens/HistoryScreen";
import { InboxScreen } from "./screens/inbox/InboxScreen";
import { IssueScreen, IssuesScreen, LinearSettings } from "./screens/linear/parts";
import { PairScreen } from "./screens/pair/PairScreen";
import { Alarm, PhoneScreen } from "./screens/phone/parts";
import { RunScreen } from "./screens/run/RunScreen";
import { SettingsScreen } from "./screens/settings/SettingsScreen";
import { SignedOutScreen } from "./screens/SignedOutScreen";
import { EditTaskScreen, NewTaskScreen } from "./screens/tasks/editor/TaskEditor";
import { TaskScreen } from "./screens/tasks/TaskScreen";
import { TasksScreen } from "./screens/tasks/TasksScreen";
import { UsageScreen } from "./screens/usage/parts";
import { ItemScreen } from "./screens/work/ItemScreen";
import { NewItemScreen } from "./screens/work/NewItemScreen";
import { BatchScreen } from "./screens/work/parts";
import { WorkScreen } from "./screens/work/WorkScreen";
import { gate } from "./state/gate";
import type { Host } from "./state/held";
import { useQuery } from "./state/hooks";
import { hosts, shown } from "./state/host";
import { ownHost } from "./state/hosts";
import { replace, route } from "./state/router";
import { routedHost, splitHost, to } from "./state/routes";
import { recall, remember } from "./state/storage";
import type { Route } from "./state/routes";
import { Announcer } from "./ui/Announcer";
import { Navigation } from "./ui/Navigation";
import { Problem } from "./ui/Problem";
import { Screen } from "./ui/Screen";
import { Empty, Loading } from "./ui/States";

export function App() {
  return (
    <>
      <Shown />
      {alarms.value.length > 0 && <Alarm />}
    </>
  );
}

function Shown() {
  const host = shown.value;
  if (route.value.screen === "pair") return <PairScreen />;
  // Everything on the screen listens to one host, and has to start afresh with another.
  if (host) return <Frame key={host} host={host} />;
  if (gate.value !== "open") return <Opening />;
  if (hosts.value.length > 0) return <Elsewhere key={location.hash} />;
  return <WayIn />;
}

function WayIn() {
  const isOnHost = useQuery(takesLinks, []).value;
  if (isOnHost === undefined) return <Opening />;
  return isOnHost ? <SignedOutScreen /> : <PairScreen />;
}

function Opening() {
  return (
    <main class="doorstep">
      <Loading />
    </main>
  );
}

/** An address that names no host is on the usual one. One whose host is gone leads to the inbox. */
function Elsewhere() {
  useLayoutEffect(() => {
    const isBare = routedHost.peek() === "";
    const rest = isBare ? splitHost(location.hash)[1] : "";
    const last = hosts.peek().find(({ key }) => key === recall("host"));
    const usual = (rest ? (ownHost() ?? last) : (last ?? ownHost())) ?? hosts.peek()[0];
    if (usual) replace(usual.to.inbox + rest);
  });
  return <Opening />;
}

function Frame({ host }: { host: Host }) {
  useLayoutEffect(() => void remember("host", host.key || null), []);
  const now = route.value;
  const key = [now.screen, "id" in now && now.id, "path" in now && now.path, "project" in now && now.project].join();
  return (
    <div class="frame" data-screen={now.screen}>
      <Navigation />
      <Guarded key={key} route={now} />
      <Announcer />
    </div>
  );
}

function Guarded({ route }: { route: Route }) {
  const [fault, reset] = useErrorBoundary() as [unknown, () => void];
  if (!fault) return screen(route);
  return (
    <Screen title="This screen hit a fault" parent={to.inbox}>
      <Problem error={explain(fault)} retry={reset} />
    </Screen>
  );
}

function screen(route: Route) {
  switch (route.screen) {
    case "inbox":
      return <InboxScreen />;
    case "run":
      return <RunScreen id={route.id} />;
    case "file":
      return <FileScreen run={route.id} path={route.path} fragment={route.fragment} />;
    case "work":
      return <WorkScreen shelf={route.shelf} />;
    case "item":
      return <ItemScreen name={route} file={route.file} />;
    case "new-item":
      return <NewItemScreen />;
    case "batch":
      return <BatchScreen />;
    case "issues":
      return <IssuesScreen team={route.team} />;
    case "issue":
      return <IssueScreen name={route.id} />;
    case "linear":
      return <LinearSettings />;
    case "tasks":
      return <TasksScreen />;
    case "task":
      return <TaskScreen id={route.id} />;
    case "new-task":
      return <NewTaskScreen />;
    case "edit-task":
      return <EditTaskScreen id={route.id} />;
    case "history":
      return <HistoryScreen query={route.query} />;
    case "settings":
      return <SettingsScreen />;
    case "phone":
      return <PhoneScreen />;
    case "browser":
      return <BrowserScreen />;
    case "usage":
      return <UsageScreen />;
    case "pair":
    case "missing":
      return (
        <Screen title="Not found">
          <Empty icon="search" title="Nothing lives at this address">
            <a href={to.inbox}>Go to the inbox</a>
          </Empty>
        </Screen>
      );
  }
}
