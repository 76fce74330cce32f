// A run as a row that says where it stands.
import type { Run } from "../generated/protocol";
import { gist } from "../markdown/source";
import { consentOf } from "../phone/question";
import { triggerName } from "../schedule/sources";
import { now } from "../state/ambient";
import type { Host } from "../state/held";
import { agentName } from "../state/host";
import { to } from "../state/routes";
import { ago, cost, soon } from "../text/format";
import { baseName } from "../text/paths";
import { HostName } from "./Hosts";
import { StateDisc, StateName, Unsandboxed } from "./RunState";
import { Wanted } from "./SignIn";

/** `host` is for a list that spans them. */
export function RunRow({ run, host, withCost = false }: { run: Run; host?: Host; withCost?: boolean }) {
  const secret = run.state === "needs-input" && run.question.secret;
  const summary = secret ? <Wanted secret={secret} /> : gist(news(run));
  return (
    <a class="row run-row" href={(host?.to ?? to).run(run.id)}>
      <StateDisc run={run} />
      <span class="row-body">
        <span class="row-head">
          <span class="row-title">{run.title}</span>
          {run.unread && <span class="unread" role="img" aria-label="Unread" />}
          <time dateTime={run.updated_at}>{ago(run.updated_at, now.value)}</time>
        </span>
        {summary && <span class={secret ? "row-gist whole" : "row-gist"}>{summary}</span>}
        <span class="meta">
          <StateName run={run} />
          <HostName host={host} />
          {run.trigger && <span>{triggerName(run.trigger)}</span>}
          {run.planning && <span>Planning</span>}
          <span class="shrinks">{agentName(run.agent, host)}</span>
          {run.project && <span class="shrinks">{baseName(run.project)}</span>}
          {withCost && <span>{cost(run.usage)}</span>}
        </span>
        {run.sandbox === "none" && <Unsandboxed />}
      </span>
    </a>
  );
}

function news(run: Run): string {
  const notification = run.notification && [run.notification.title, run.notification.body].filter(Boolean).join(": ");
  switch (run.state) {
    case "needs-input":
      if (run.question.phone_call !== null) return consentOf(run.question.text).asks ?? "May it use your phone?";
      return run.question.tool === null ? run.question.text : `May it use ${run.question.tool}?`;
    case "queued":
      return run.held ?? notification ?? "";
    case "needs-confirmation":
      return run.due_at ? `Expires ${soon(run.due_at)}.` : "";
    case "limited":
      return run.due_at ? `Resumes ${soon(run.due_at)}. ${run.message}` : run.message;
    case "blocked":
      return run.reason;
    case "failed":
      return run.failure.kind === "reported" ? (run.result ?? run.failure.message) : run.failure.message;
    case "succeeded":
      return run.result ?? notification ?? "";
    default:
      return notification ?? "";
  }
}
