// A proposal that was made from an issue's text: all of it in view, and then the button that adopts exactly that.
import { useState } from "preact/hooks";
import type { WorkView } from "../../generated/protocol";
import { useAction } from "../../state/hooks";
import { call } from "../../state/host";
import { useWhileShown } from "../../state/router";
import { Button } from "../../ui/Button";
import { Fact, ProjectFact } from "../../ui/Facts";
import { ActionProblem } from "../../ui/Problem";
import { toTop } from "../../ui/Screen";
import { Visible } from "../../ui/Visible";
import { Changed } from "../work/Changed";
import { ContractFacts } from "../work/Contract";
import { Reject } from "../work/Refusals";

export function Proposal({ item, digest }: { item: WorkView; digest: string }) {
  const [read, setRead] = useState(digest);
  const adopting = useAction();
  const whileShown = useWhileShown();
  const adopt = async () => {
    await call("work.adopt", { project: item.project, id: item.id, presented: read });
    whileShown(toTop);
  };
  const readAgain = () => {
    setRead(digest);
    toTop();
  };
  return (
    <>
      <h3>What the agent is told</h3>
      <p class="card quoted">
        <Visible text={item.goal} />
      </p>
      <h3>Its boundary and checks</h3>
      <dl class="facts card">
        <ProjectFact project={item.project} />
        <ContractFacts item={item} />
        {item.checks.length === 0 && <Fact name="Checks">Only the project's own</Fact>}
      </dl>
      {read === digest ? <ActionProblem action={adopting} /> : <Changed onRead={readAgain} />}
      <div class="actions fill">
        <Reject item={item} />
        <Button look="primary" busy={adopting.busy} disabled={read !== digest} onClick={() => adopting.run(adopt)}>
          Adopt
        </Button>
      </div>
    </>
  );
}
