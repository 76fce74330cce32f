// An error with its cause, its next step and, where there is one, the remedy as a button.
import type { ComponentChildren } from "preact";
import type { Fault } from "../connection/connection";
import type { RpcError } from "../generated/protocol";
import { useAction } from "../state/hooks";
import type { Action, Query } from "../state/hooks";
import { call, info, shown } from "../state/host";
import { to } from "../state/routes";
import { Button } from "./Button";
import { Icon } from "./Icon";
import { Words } from "./Words";

interface Props {
  error: Fault;
  retry?: () => void;
  /** More buttons. */
  children?: ComponentChildren;
}

const FINAL: RpcError["code"][] = ["not-found", "settled", "stale", "too-large", "forbidden", "denied", "unknown"];

export function Problem({ error, retry, children }: Props) {
  const allowing = useAction();
  // A remedy acts on the shown host, so it is for that host's own errors alone.
  const remedy = shown.value && error.host === shown.value.key ? error.code : null;
  const noSandbox = remedy === "no-sandbox";
  const allow = () => {
    allowing.run(async () => {
      await call("settings.update", { allow_unsandboxed: true });
      retry?.();
    });
  };
  return (
    <div class="problem" role="alert">
      <Icon name={noSandbox ? "unshielded" : error.code === "rate-limited" ? "clock" : "alert"} />
      <div>
        <p class="problem-cause">
          <Words text={error.message} />
        </p>
        {error.hint && !noSandbox && (
          <p class="verbatim">
            <Words text={error.hint} />
          </p>
        )}
        {noSandbox && <UnsandboxedRisk besides={error.message} />}
        {allowing.error && <p class="problem-cause">{allowing.error.message}</p>}
        <div class="actions">
          {noSandbox && (
            <Button look="danger" busy={allowing.busy} onClick={allow}>
              Allow unsandboxed runs
            </Button>
          )}
          {remedy === "no-agent" && (
            <a class="button plain" href={to.settings}>
              See agents
            </a>
          )}
          {(remedy === "no-phone" || remedy === "switched-off") && (
            <a class="button plain" href={to.phone}>
              Set up the phone
            </a>
          )}
          {retry && !noSandbox && !FINAL.includes(error.code) && <Button onClick={retry}>Try again</Button>}
          {children}
        </div>
      </div>
    </div>
  );
}

function UnsandboxedRisk({ besides }: { besides: string }) {
  const notes = info.value?.sandbox.notes.filter((note) => !besides.includes(note));
  return (
    <>
      {notes?.map((note) => (
        <p key={note}>
          <Words text={note} />
        </p>
      ))}
      <p>
        Without a sandbox, an agent can read and change everything that you can, your keys included. You can turn this
        off again in Settings.
      </p>
    </>
  );
}

export function ActionProblem({ action }: { action: Action }) {
  // The same words would be refused again, so the way forward is the form's own button.
  const retry = action.error?.code === "invalid" ? undefined : action.again;
  return action.error && <Problem error={action.error} retry={retry} />;
}

export function QueryProblem({ query }: { query: Query<unknown> }) {
  return query.error ? <Problem error={query.error} retry={query.reload} /> : null;
}
