// What the owner can do with an open plan: say yes or no, and after a yes, take it back or hurry it.
import type { PlanView } from "../../generated/protocol";
import { approvePlans } from "../../state/approve";
import type { Host } from "../../state/held";
import { Button } from "../../ui/Button";
import { ConfirmSheet, useToggle } from "../../ui/Sheet";
import { Visible } from "../../ui/Visible";
import { lacksPairing } from "../work/PairFirst";
import { useDecision } from "./Refused";
import { spotlight } from "./spotlight";
import { headline, noteOf, PLAN_STATES } from "./words";

/** Where some plans are shown. */
export interface Setting {
  host: Host;
  /** Nothing has moved for long enough that a tap was meant for what is under it. */
  isSteady: boolean;
  /** How many plans wait there, in all. */
  undecided: number;
  reload: () => void;
}

type Props = Setting & { plan: PlanView };

export function Choices(props: Props) {
  const { state } = props.plan;
  if (state === "planned") return <Undecided {...props} />;
  // While a request is on its way, the host takes no word on it.
  return state === "queued" || (state === "sending" && noteOf(props.plan) !== null) ? <Held {...props} /> : null;
}

export function Approve({
  plans,
  name,
  host,
  isSteady,
  undecided,
  reload,
}: Setting & { plans: PlanView[]; name: string }) {
  const { busy, decide } = useDecision("Not approved", reload);
  const approve = async () => {
    await approvePlans(host, plans);
    const [first] = plans;
    // With nothing left to read, the page shrinks, and the time to cancel would run out of sight.
    if (first && plans.length === undecided) spotlight.value = { id: first.id, state: "queued" };
    return "Approved. It can be cancelled while it is in the outbox.";
  };
  const isBarred = plans.some((plan) => lacksPairing(plan, host));
  return (
    <Button look="primary" busy={busy} disabled={!isSteady || isBarred} onClick={() => decide(approve)}>
      {name}
    </Button>
  );
}

function cancel(host: Host, { project, id }: PlanView) {
  return host.call("outbox.cancel", { project, id });
}

function Undecided({ plan, ...setting }: Props) {
  const asking = useToggle();
  return (
    <>
      <div class="actions fill">
        <Button onClick={asking.open}>Turn down</Button>
        <Approve plans={[plan]} name="Approve" {...setting} />
      </div>
      <ConfirmSheet title="Turn this down?" verb="Turn it down" toggle={asking} act={() => cancel(setting.host, plan)}>
        “<Visible text={headline(plan.effect)} />” is never sent. Its record stays.
      </ConfirmSheet>
    </>
  );
}

function Held({ plan, host, isSteady, reload }: Props) {
  const cancelling = useDecision("Not cancelled", reload);
  const sending = useDecision("Not sent now", reload);
  const asking = useToggle();
  const isInDoubt = plan.state === "sending";
  const outcome = ({ state }: PlanView) => `${PLAN_STATES[state].name}: ${headline(plan.effect)}`;
  const takeBack = () => cancelling.decide(() => cancel(host, plan).then(outcome));
  const send = () =>
    sending.decide(() => host.call("outbox.send", { project: plan.project, id: plan.id }).then(outcome));
  return (
    <>
      <div class="actions fill">
        <Button busy={cancelling.busy} disabled={!isSteady} onClick={isInDoubt ? asking.open : takeBack}>
          {isInDoubt ? "Stop waiting" : "Cancel"}
        </Button>
        <Button busy={sending.busy} disabled={!isSteady} onClick={send}>
          {noteOf(plan) === null ? "Send now" : "Try now"}
        </Button>
      </div>
      <ConfirmSheet title="Stop waiting for Linear?" verb="Stop" toggle={asking} act={() => cancel(host, plan)}>
        The request has left, so it may have had its effect. It is recorded as unknown, and is not sent again.
      </ConfirmSheet>
    </>
  );
}
