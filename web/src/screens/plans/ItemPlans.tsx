// All of a work item's plans: those that wait, and then the rest in the order in which they were made.
import type { WorkView } from "../../generated/protocol";
import { useQuery } from "../../state/hooks";
import { call, everyPage, shownHost } from "../../state/host";
import { QueryProblem } from "../../ui/Problem";
import { Section } from "../../ui/Screen";
import { Loading } from "../../ui/States";
import { PlanGroup } from "./PlanGroup";
import { Refused } from "./Refused";
import { useSteady } from "./steady";

export function ItemPlans({ item }: { item: WorkView }) {
  // The item's own plans don't say whether they take a paired client.
  const progress = item.plans.map(({ steps }) => steps.length).join();
  const query = useQuery(
    () => everyPage((cursor) => call("outbox.list", { project: item.project, item: item.id, cursor })),
    [progress],
  );
  const plans = query.value ?? [];
  const isSteady = useSteady(plans, [item.state, item.to_land]);
  const waiting = plans.filter(({ state }) => state === "planned");
  const decided = plans.filter(({ state }) => state !== "planned");
  const setting = { host: shownHost(), isSteady, undecided: waiting.length, reload: query.reload };
  return (
    <Section title="Writes to Linear">
      <QueryProblem query={query} />
      {!query.value && !query.error && <Loading />}
      {waiting.length > 0 && <PlanGroup key="waiting" plans={waiting} {...setting} />}
      {decided.length > 0 && <PlanGroup key="decided" plans={decided} {...setting} />}
      <Refused />
    </Section>
  );
}
