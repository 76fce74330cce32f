// The way from an alert to its plan's work item. An alert has only the plan's id, so it is looked for among the latest.
import type { Host } from "../../state/held";
import { useQuery } from "../../state/hooks";
import { PAGE_ITEMS } from "../../state/lists";

export function PlanLink({ host, id }: { host: Host; id: string }) {
  const open = host.needs.plans.items.value?.find((plan) => plan.id === id);
  const amongClosed = async () =>
    (await host.call("outbox.list", { closed: true, limit: PAGE_ITEMS })).items.find((plan) => plan.id === id);
  const plan = useQuery(async () => open ?? amongClosed(), [open === undefined]).value;
  if (!plan) return null;
  return (
    <a class="button plain" href={host.to.item({ project: plan.project, id: plan.item })}>
      Open work item
    </a>
  );
}
