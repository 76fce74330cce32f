// Everything that the owner can set, on one page, with what a newcomer needs at the top.
import { hostProblem, info, settings, shownHost } from "../../state/host";
import { to } from "../../state/routes";
import { theme, THEMES } from "../../state/theme";
import { moment } from "../../text/format";
import type { HostInfo } from "../../generated/protocol";
import { Fact, Path } from "../../ui/Facts";
import { Icon } from "../../ui/Icon";
import type { IconName } from "../../ui/Icon";
import { Screen, Section } from "../../ui/Screen";
import { Segments } from "../../ui/Segments";
import { Loading } from "../../ui/States";
import { Agents } from "./Agents";
import { Clients } from "./Clients";
import { Hosts } from "./Hosts";
import { Notifications } from "./Notifications";
import { Projects } from "./Projects";
import { RouteFacts } from "./Route";
import { RunSettings } from "./RunSettings";
import { Sandbox } from "./Sandbox";
import { Unattended } from "./Unattended";

export function SettingsScreen() {
  const host = info.value;
  const values = settings.value;
  return (
    <Screen title="Settings">
      {!host && !hostProblem.value && <Loading />}
      {host && (
        <>
          <Agents />
          <Projects />
          <Clients />
          <Phone />
          {values && <Notifications values={values} />}
          <Browser />
          <Linear />
          {values && <RunSettings values={values} />}
          {values && <Unattended values={values} />}
          {values && <Sandbox sandbox={host.sandbox} values={values} />}
        </>
      )}
      {!host && shownHost().pairing && <Phone />}
      <Hosts />
      <Appearance />
      {host && <Host host={host} />}
    </Screen>
  );
}

function Browser() {
  return (
    <Section title="Browser">
      <Door
        href={to.browser}
        icon="key"
        title="Browser and passwords"
        hint="For errands on websites, and signing in to them"
      />
    </Section>
  );
}

function Linear() {
  return (
    <Section title="Integrations">
      <Door href={to.linear} icon="issue" title="Linear" hint="Import issues, and approve what is written back" />
    </Section>
  );
}

function Phone() {
  return (
    <Section title="Phone">
      <Door
        href={to.phone}
        icon="phone"
        title="Let agents use your phone"
        hint="The linked phone, what it lends, and its activity"
      />
    </Section>
  );
}

function Door({ href, icon, title, hint }: { href: string; icon: IconName; title: string; hint: string }) {
  return (
    <div class="card rows">
      <a class="row" href={href}>
        <Icon name={icon} />
        <span class="row-body">
          <span class="row-title">{title}</span>
          <span class="hint">{hint}</span>
        </span>
        <Icon name="next" />
      </a>
    </div>
  );
}

function Appearance() {
  return (
    <Section title="Appearance">
      <Segments label="Theme" names={THEMES} value={theme.value} onChange={(name) => (theme.value = name)} />
    </Section>
  );
}

function Host({ host }: { host: HostInfo }) {
  const folders = { Settings: host.config_dir, Data: host.data_dir, Tasks: host.tasks_dir };
  return (
    <Section title="This host">
      <dl class="facts card">
        <Fact name="Name">{host.name}</Fact>
        <Fact name="Address">{host.url}</Fact>
        <RouteFacts host={host} />
        <Fact name="Version">Palfrey {host.version}</Fact>
        <Fact name="Started">
          {moment(host.started_at)}
          <span class="hint">Process {host.pid}</span>
        </Fact>
        {Object.entries(folders).map(([name, path]) => (
          <Fact key={name} name={name}>
            <Path path={path} />
          </Fact>
        ))}
      </dl>
    </Section>
  );
}
