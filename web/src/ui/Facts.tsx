// Named values, and a task's access spelled out in full.
import type { ComponentChildren } from "preact";
import { isForLogins, loginsInWords, STEERING } from "../browser/grants";
import type { Access, Grant, Task } from "../generated/protocol";
import { grantsInWords, isForPhone, isGranted, LEAK, reads, TOOL_NAMES } from "../phone/grants";
import { hasEvents } from "../schedule/sources";
import { info } from "../state/host";
import { literal } from "../text/format";
import { fromHome } from "../text/paths";
import { Words } from "./Words";

export function Fact({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <div class="fact">
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

export function Path({ path }: { path: string }) {
  return <Exact text={fromHome(path, info.value?.home_dir)} />;
}

/** Every character shown, with line breaks after slashes where it can. */
export function Exact({ text }: { text: string }) {
  const parts = literal(text).split(/(?<=[/\\])(?!u\{)/);
  return <span class="mono">{parts.map((part) => [part, <wbr />])}</span>;
}

export function ProjectFact({ project }: { project: string | null }) {
  return <Fact name="Project">{project ? <Path path={project} /> : "None, a folder of its own"}</Fact>;
}

export function WorksFact({ inPlace }: { inPlace: boolean }) {
  return <Fact name="Works">{inPlace ? "In place, on your real files" : "In a private checkout"}</Fact>;
}

export function AgentOptionFacts({ task: { agent_options, triggers, standing } }: { task: Task }) {
  const { model, ask_permission, allow } = agent_options;
  const isExposed = standing.home_closed || hasEvents(triggers);
  const tools = allow.filter((grant) => !isForPhone(grant) && !isForLogins(grant));
  const logins = loginsInWords(allow);
  const phone = grantsInWords(allow, isExposed);
  const mayLeak = isExposed && TOOL_NAMES.some((tool) => reads(tool) && isGranted(allow, tool, true));
  return (
    <>
      {model !== null && (
        <Fact name="Model">
          <Exact text={model} />
        </Fact>
      )}
      {ask_permission && (
        <Fact name="Tools">
          It asks you first
          {tools.length > 0 && <span class="hint">Always allowed: {literal(tools.join(", "))}</span>}
        </Fact>
      )}
      {phone.length > 0 && (
        <Fact name="Phone">
          {phone.map((words) => (
            <div key={words}>{words}</div>
          ))}
          <span class="hint">With no asking. {mayLeak && LEAK}</span>
        </Fact>
      )}
      {logins.length > 0 && (
        <Fact name="Signs in">
          {logins.map((words) => (
            <div key={words}>{literal(words)}</div>
          ))}
          <span class="hint">With no asking. {isExposed && STEERING}</span>
        </Fact>
      )}
    </>
  );
}

export const GRANTS: Record<Grant, { name: string; reach: string }> = {
  ssh: { name: "SSH keys", reach: "It can push and sign in to servers as you." },
  gh: { name: "GitHub CLI sign-in", reach: "It can act on GitHub as you." },
  docker: { name: "Docker", reach: "Whoever controls Docker can leave the sandbox." },
};

export function AccessFacts({ access }: { access: Access }) {
  const lists = { "Write to": access.write, Read: access.read, Variables: access.env };
  const given = Object.entries(lists).filter(([, values]) => values.length > 0);
  if (given.length + access.grants.length === 0) return <Fact name="Access">Nothing beyond the default</Fact>;
  return (
    <>
      {given.map(([name, values]) => (
        <Fact key={name} name={name}>
          {values.map((value) => (
            <div key={value}>
              <Exact text={value} />
            </div>
          ))}
        </Fact>
      ))}
      {access.grants.map((grant) => (
        <Fact key={grant} name="Use">
          {GRANTS[grant].name}
          <span class="hint">{GRANTS[grant].reach}</span>
        </Fact>
      ))}
    </>
  );
}

export function Bullets({ items }: { items: string[] }) {
  return items.length === 0 ? null : (
    <ul class="bullets">
      {items.map((item) => (
        <li key={item}>
          <Words text={item} />
        </li>
      ))}
    </ul>
  );
}
