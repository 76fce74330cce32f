// One work item: where it stands, the evidence for it, and the owner's decision.
import type { WorkView } from "../../generated/protocol";
import { hasRoomForAside } from "../../state/ambient";
import { useDiff } from "../../state/diff";
import { useRuns } from "../../state/lists";
import { useItem, useLinear } from "../../state/records";
import { to } from "../../state/routes";
import type { ItemName } from "../../state/routes";
import { literal } from "../../text/format";
import { baseName } from "../../text/paths";
import { QueryProblem } from "../../ui/Problem";
import { Screen } from "../../ui/Screen";
import { Empty, Loading } from "../../ui/States";
import { WorkStateName } from "../../ui/WorkState";
import { ItemIssue } from "../linear/parts";
import { ItemPlans } from "../plans/parts";
import { Decision } from "./Decision";
import { Evidence } from "./Evidence";
import { ItemDetails } from "./ItemDetails";
import { Proof } from "./Proof";
import { Standing } from "./Standing";
import { useYes } from "./yes";

/** `file` is the part of the diff to start at. */
export function ItemScreen({ name, file }: { name: ItemName; file: string }) {
  const query = useItem(name);
  const item = query.value;
  const wide = hasRoomForAside.value;
  const subtitle = item && (
    <>
      <WorkStateName item={item} />
      <span class="shrinks">{baseName(item.project)}</span>
      <span>Risk {item.risk}</span>
    </>
  );
  return (
    <Screen
      title={item ? literal(item.title) : "Work item"}
      parent={to.work()}
      subtitle={subtitle}
      aside={wide && item && <ItemDetails item={item} />}
    >
      {query.error?.code === "not-found" ? (
        <Empty icon="search" title="There is no such work item">
          <p>Its repository may have moved.</p>
          <a href={to.work()}>Look in the queue</a>
        </Empty>
      ) : (
        <QueryProblem query={query} />
      )}
      {item ? <Body item={item} file={file} reload={query.reload} /> : !query.error && <Loading />}
    </Screen>
  );
}

function Body({ item, file, reload }: { item: WorkView; file: string; reload: () => void }) {
  const runs = useRuns({ work_id: item.id });
  const diff = useDiff(item);
  const yes = useYes(item, diff);
  const isConnected = Boolean(useLinear().value?.key);
  return (
    <>
      <div class="item">
        <Standing item={item} runs={runs.items.value} />
        {item.plans.length > 0 && <ItemPlans item={item} />}
        {item.issue && <ItemIssue item={item} isConnected={isConnected} />}
        {item.state === "completed" && <Proof item={item} />}
        <Evidence item={item} diff={diff} file={file} />
        {!item.issue && isConnected && <ItemIssue item={item} isConnected />}
        {!hasRoomForAside.value && <ItemDetails item={item} />}
      </div>
      {item.state === "human-decision-required" && <Decision item={item} diff={diff} yes={yes} reload={reload} />}
    </>
  );
}
