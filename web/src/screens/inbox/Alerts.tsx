// What keeps unattended work from going as it should, each with the way to its cause.
import type { Alert, AlertKind } from "../../generated/protocol";
import { now } from "../../state/ambient";
import type { Host } from "../../state/held";
import { useAction } from "../../state/hooks";
import { findAgent, hasSeveralHosts } from "../../state/host";
import { ago, withoutColours } from "../../text/format";
import { Button } from "../../ui/Button";
import { Copyable } from "../../ui/Copy";
import { HostName } from "../../ui/Hosts";
import { Icon } from "../../ui/Icon";
import { ActionProblem } from "../../ui/Problem";
import type { Look } from "../../ui/RunState";
import { Visible } from "../../ui/Visible";
import { Words } from "../../ui/Words";
import { PlanLink } from "../plans/parts";

export const ALERTS: Record<AlertKind, Look> = {
  "sign-in": { name: "Sign-in needed", icon: "key", tone: "bad" },
  failing: { name: "A task keeps failing", icon: "alert", tone: "bad" },
  capped: { name: "Daily cap reached", icon: "gauge", tone: "attention" },
  overflow: { name: "Events were dropped", icon: "barred", tone: "attention" },
  command: { name: "A command keeps ending", icon: "terminal", tone: "bad" },
  folder: { name: "A folder can't be watched", icon: "folder", tone: "bad" },
  plan: { name: "A task's plan to read", icon: "edit", tone: "attention" },
  outbox: { name: "A write to Linear went wrong", icon: "share", tone: "bad" },
  linear: { name: "Trouble with Linear", icon: "issue", tone: "bad" },
};

/** These quote a program, an agent or Linear, whose backticks must not pass for a command that Palfrey suggests. */
const QUOTING: AlertKind[] = ["command", "failing", "outbox", "linear"];

export function AlertRow({ alert: { kind, subject, text, at }, host }: { alert: Alert; host: Host }) {
  const dismissing = useAction();
  const { name, icon, tone } = ALERTS[kind];
  const dismiss = () => dismissing.run(() => host.call("host.dismiss", { kind, subject }));
  return (
    <div class="row run-row alert-row" role="group" aria-label={name}>
      <span class={`disc ${tone}`}>
        <Icon name={icon} />
      </span>
      <div class="row-body">
        <span class="row-head">
          <span class="row-title">{name}</span>
          <time dateTime={at}>{ago(at, now.value)}</time>
        </span>
        {hasSeveralHosts.value && (
          <span class="meta">
            <HostName host={host} />
          </span>
        )}
        {kind === "sign-in" ? (
          <HowToSignIn agent={subject} host={host} />
        ) : (
          <p class="reason">
            <AlertText kind={kind} text={text} />
          </p>
        )}
        <div class="actions">
          <Cause kind={kind} subject={subject} host={host} />
          <Button look={kind === "sign-in" ? undefined : "quiet"} busy={dismissing.busy} onClick={dismiss}>
            {kind === "sign-in" ? "Resume" : "Dismiss"}
          </Button>
        </div>
        <ActionProblem action={dismissing} />
      </div>
    </div>
  );
}

function Cause({ kind, subject, host }: Pick<Alert, "kind" | "subject"> & { host: Host }) {
  const link = (name: string, href: string) => (
    <a class="button plain" href={href}>
      Open {name}
    </a>
  );
  if (kind === "sign-in") return null;
  if (kind === "outbox") return <PlanLink host={host} id={subject} />;
  if (kind === "linear") return subject ? link("issue", host.to.issue(subject)) : link("settings", host.to.linear);
  return subject ? link("task", host.to.task(subject)) : link("settings", host.to.settings);
}

export function AlertText({ kind, text }: Pick<Alert, "kind" | "text">) {
  const Shown = QUOTING.includes(kind) ? Visible : Words;
  return <Shown text={withoutColours(text)} />;
}

/** In place of the host's own text, which is written for a terminal. */
function HowToSignIn({ agent, host }: { agent: string; host: Host }) {
  const found = findAgent(agent, host);
  const advice = (step: string) => (
    <p class="reason">
      Queued and unattended runs of {found?.label ?? agent} wait. {step} on the host, then resume.
    </p>
  );
  if (found?.billing) return advice(`Renew the key in ${found.billing}`);
  if (!found?.has_login) return advice("Sign it in");
  return (
    <>
      {advice("Run this in a terminal")}
      <Copyable text={`palfrey agents login ${agent}`} />
    </>
  );
}
