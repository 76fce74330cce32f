// The open plans of every host, by work item: those that wait for the owner, and those in an outbox.
import type { Plan, PlanView } from "../../generated/protocol";
import type { Host } from "../../state/held";
import { hosts } from "../../state/host";
import { keyOf } from "../../state/queue";
import { literal } from "../../text/format";
import { baseName } from "../../text/paths";
import { HostName } from "../../ui/Hosts";
import { Icon } from "../../ui/Icon";
import { Section } from "../../ui/Screen";
import { PlanGroup } from "./PlanGroup";
import { Refused } from "./Refused";
import { useSteady } from "./steady";
import { isOutgoing } from "./words";

const openOn = ({ needs }: Host) => needs.plans.items.value ?? [];

export function WaitingPlans() {
  return <Groups only={({ state }) => state === "planned"} />;
}

export function Outgoing() {
  return (
    <>
      {hosts.value.flatMap(openOn).some(isOutgoing) && (
        <Section title="Outbox">
          <Groups only={isOutgoing} />
        </Section>
      )}
      <Refused />
    </>
  );
}

function Groups({ only }: { only: (plan: Plan) => boolean }) {
  const isSteady = useSteady(
    hosts.value.flatMap(openOn),
    hosts.value.map(({ needs }) => needs.count),
  );
  const undecided = hosts.value.flatMap(({ needs }) => needs.planned).length;
  const groups = new Map<string, { host: Host; first: PlanView; plans: PlanView[] }>();
  for (const host of hosts.value) {
    for (const plan of openOn(host).filter(only)) {
      const key = `${host.key} ${keyOf({ project: plan.project, id: plan.item })}`;
      const group = groups.get(key) ?? { host, first: plan, plans: [] };
      group.plans.push(plan);
      groups.set(key, group);
    }
  }
  return (
    <>
      {[...groups].map(([key, { host, first, plans }]) => (
        <PlanGroup
          key={key}
          plans={plans}
          host={host}
          isSteady={isSteady}
          undecided={undecided}
          reload={() => void host.needs.plans.refresh()}
        >
          <a class="row" href={host.to.item({ project: first.project, id: first.item })}>
            <span class="row-body">
              <span class="row-title">{literal(first.title)}</span>
              <span class="meta">
                <span>To Linear</span>
                <HostName host={host} />
                <span class="shrinks">{baseName(first.project)}</span>
              </span>
            </span>
            <Icon name="next" />
          </a>
        </PlanGroup>
      ))}
    </>
  );
}
