// What an attempt changed or asks for beside what was allowed, and the ways on.
import type { Breach, WorkView } from "../../generated/protocol";
import { useAction } from "../../state/hooks";
import { shownHost } from "../../state/host";
import { Button } from "../../ui/Button";
import { Exact, Fact } from "../../ui/Facts";
import { ActionProblem } from "../../ui/Problem";
import { Words } from "../../ui/Words";
import { obstacles, wideningFor } from "../../work/widening";
import { Boundary, Place } from "./Contract";
import { Reject, RequestChanges } from "./Refusals";

/** More than this scroll in a box of their own, so that the buttons stay near. */
const MANY = 6;

export function Obstacles({ item, idle }: { item: WorkView; idle: boolean }) {
  const widening = useAction();
  const running = useAction();
  const { project, id } = item;
  const { breaches, needs } = obstacles(item);
  const wider = wideningFor({ breaches, needs });
  const canWiden = wider.write.length + wider.actions.length > 0;
  const runs = !item.base?.in_tree;
  // An attempt that asks for more paths can still reach approval, whose own bar has the other choices.
  const blocked = item.state === "blocked";
  const busy = widening.busy || running.busy;
  const host = shownHost();
  const run = () => host.call("work.run", { project, id });
  const allow = async () => {
    await host.call("work.widen", { project, id, ...wider });
    if (runs) await run();
  };
  return (
    <>
      {breaches.length + needs.length > 0 && (
        <dl class="facts card">
          {breaches.length > 0 && (
            <Fact name="Changed">
              <Breaches breaches={breaches} />
            </Fact>
          )}
          {needs.length > 0 && (
            <Fact name="Asks for">
              {needs.map((path) => (
                <div key={path}>
                  <Place path={path} />
                </div>
              ))}
            </Fact>
          )}
          <Fact name="Allowed">
            <Boundary rules={item.boundary} />
          </Fact>
        </dl>
      )}
      {item.blocker?.next_action && !runs && item.blocker.next_action !== item.next && (
        <p>
          <Words text={item.blocker.next_action} />
        </p>
      )}
      {idle && (
        <>
          <div class="actions fill">
            {runs && blocked && (
              <Button look="primary" icon="retry" busy={running.busy} onClick={() => busy || running.run(run)}>
                {breaches.length > 0 ? "Undo those and continue" : "Try again"}
              </Button>
            )}
            {canWiden && (
              <Button icon="key" busy={widening.busy} onClick={() => busy || widening.run(allow)}>
                {runs ? "Allow those and continue" : "Allow those"}
              </Button>
            )}
            {blocked && (
              <>
                <RequestChanges item={item} />
                <Reject item={item} />
              </>
            )}
          </div>
          <ActionProblem action={widening} />
          <ActionProblem action={running} />
        </>
      )}
    </>
  );
}

export function Breaches({ breaches }: { breaches: Breach[] }) {
  return (
    <ul class="breaches" tabIndex={breaches.length > MANY ? 0 : undefined}>
      {breaches.map(({ kind, path, reason }) => (
        <li key={kind + path}>
          <Exact text={path} /> <span class="faint">{reason}</span>
        </li>
      ))}
    </ul>
  );
}
