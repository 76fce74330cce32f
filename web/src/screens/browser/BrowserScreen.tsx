// The browser that agents use on this host, and the passwords that are saved for it.
import type { BrowserInfo } from "../../generated/protocol";
import { useChanges, useQuery } from "../../state/hooks";
import { call, shownHost } from "../../state/host";
import { to } from "../../state/routes";
import { Fact, Path } from "../../ui/Facts";
import { InstallButton, InstallNews } from "../../ui/Install";
import { Problem, QueryProblem } from "../../ui/Problem";
import { Screen, Section } from "../../ui/Screen";
import { Loading } from "../../ui/States";
import { Passwords } from "./Passwords";

/** The host installs it as it does an agent, under this key. */
const KEY = "playwright";

export function BrowserScreen() {
  const query = useQuery(() => call("browser.get", {}), []);
  useChanges(({ kind }) => kind === "host" && query.reload());
  return (
    <Screen title="Browser and passwords" parent={to.settings}>
      <Section title="Browser">
        <p class="hint">Agents use it for errands on websites. Each task has its own sign-ins.</p>
        <QueryProblem query={query} />
        {query.value ? <Standing browser={query.value} /> : !query.error && <Loading />}
      </Section>
      <Passwords />
    </Screen>
  );
}

function Standing({ browser: { version, program, problem } }: { browser: BrowserInfo }) {
  const host = shownHost();
  // The host's hint for a missing browser only leads to the button below.
  const fault = problem?.code === "no-agent" ? { ...problem, hint: null } : problem;
  return (
    <>
      {version !== null && (
        <dl class="facts card">
          <Fact name="Version">Playwright CLI {version}</Fact>
          {!problem && (
            <Fact name="Drives">{program ? <Path path={program} /> : "A Chromium that Palfrey downloaded"}</Fact>
          )}
        </dl>
      )}
      {fault && (version === null ? <p class="card padded soft">{fault.message}</p> : <Problem error={fault} />)}
      <div class="actions">
        <InstallButton host={host} agent={KEY} verb={version === null ? "Install" : "Update"} name="the browser" />
      </div>
      <InstallNews host={host} agent={KEY} done="It is up to date." />
    </>
  );
}
