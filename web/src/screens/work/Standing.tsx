// The card at the top of an item: where it stands, which run is at it, and what the owner can do next.
import type { Run, WorkView } from "../../generated/protocol";
import { useAction } from "../../state/hooks";
import { call } from "../../state/host";
import { isAtWork } from "../../state/membership";
import { Button } from "../../ui/Button";
import { Callout } from "../../ui/Callout";
import { Copyable } from "../../ui/Copy";
import { ActionProblem } from "../../ui/Problem";
import { Words } from "../../ui/Words";
import { lookOf } from "../../ui/WorkState";
import { Proposal } from "../linear/parts";
import { ContractFacts } from "./Contract";
import { ItemRuns } from "./ItemRuns";
import { Landing } from "./Landing";
import { Obstacles } from "./Obstacles";
import { Reject } from "./Refusals";
import { situation } from "./situation";
import { Start } from "./Start";

/** `runs` is null until they are known. */
export function Standing({ item, runs }: { item: WorkView; runs: Run[] | null }) {
  const atWork = runs?.filter(isAtWork) ?? [];
  const [title, text] = situation(item, runs === null || atWork.length > 0);
  const { icon, tone } = lookOf(item);
  const inTerminal = item.base?.in_tree && item.state !== "completed" && item.state !== "rejected";
  const [latest] = runs ?? [];
  // A run that broke is why nothing is happening.
  const broken = latest && ["failed", "interrupted", "limited"].includes(latest.state) ? [latest] : [];
  const stuck = item.state === "in-progress" || item.state === "review-required" || item.state === "blocked";
  const shown = atWork.length === 0 && stuck ? broken : atWork;
  return (
    <Callout tone={item.stale === null ? tone : "bad"} icon={item.stale === null ? icon : "alert"} title={title}>
      {text && item.blocker?.kind !== "boundary" && (
        <p class="verbatim">
          <Words text={text} />
        </p>
      )}
      {shown.length > 0 && <ItemRuns runs={shown} />}
      {item.next && item.presented === null && (inTerminal || item.stale !== null) && (
        <div class="field">
          <p class="soft">Next, in a terminal:</p>
          <Copyable text={item.next} />
        </div>
      )}
      <NextStep item={item} idle={atWork.length === 0} last={latest} />
    </Callout>
  );
}

function NextStep({ item, idle, last }: { item: WorkView; idle: boolean; last?: Run }) {
  switch (item.state) {
    case "proposed":
      return item.proposal === null ? <Adopt item={item} /> : <Proposal item={item} digest={item.proposal} />;
    case "blocked":
    case "human-decision-required":
      return <Obstacles item={item} idle={idle} />;
    case "completed":
      return <Landing item={item} />;
    case "ready":
    case "in-progress":
    case "review-required":
      return idle ? <Start key={last?.id} item={item} last={last} /> : null;
    default:
      return null;
  }
}

function Adopt({ item }: { item: WorkView }) {
  const adopting = useAction();
  const { project, id } = item;
  return (
    <>
      <dl class="facts card">
        <ContractFacts item={item} />
      </dl>
      <div class="actions fill">
        <Reject item={item} />
        <Button
          look="primary"
          busy={adopting.busy}
          onClick={() => adopting.run(() => call("work.adopt", { project, id }))}
        >
          Adopt
        </Button>
      </div>
      <ActionProblem action={adopting} />
    </>
  );
}
