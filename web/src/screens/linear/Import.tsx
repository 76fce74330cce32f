// Makes a proposed work item of an issue. What is typed here stands in for the issue's own block.
import { useState } from "preact/hooks";
import type { LinearIssue, Risk } from "../../generated/protocol";
import { useDraft } from "../../state/draft";
import { useAction } from "../../state/hooks";
import { call } from "../../state/host";
import { go, useWhileShown } from "../../state/router";
import { to } from "../../state/routes";
import { Button } from "../../ui/Button";
import { AreaField, Choice, submitting } from "../../ui/Fields";
import { Section } from "../../ui/Screen";
import { RISKS } from "../work/Contract";
import { lines } from "../work/form";
import { LinearProblem } from "./LinearProblem";
import { RepositoryChoice, repositoryOf } from "./pickers";

const RISK_OPTIONS: [Risk | "", string][] = [
  ["", "As the issue says"],
  ...(Object.keys(RISKS) as Risk[]).map((risk): [Risk, string] => [risk, risk]),
];

export function Import({ issue }: { issue: LinearIssue }) {
  const [chosen, choose] = useDraft("import", { project: issue.project ?? "" });
  const [write, setWrite] = useState("");
  const [checks, setChecks] = useState("");
  const [risk, setRisk] = useState<Risk | "">("");
  const importing = useAction();
  const whileShown = useWhileShown();
  const project = repositoryOf(chosen.project);
  const propose = async (project: string) => {
    const given = { write: lines(write), checks: lines(checks), risk: risk || undefined };
    const item = await call("linear.import", { project, issue: issue.key, ...given });
    whileShown(() => go(to.item(item)));
  };
  const isFirst = issue.item === null;
  return (
    <Section title="Import">
      <form class="card padded" onSubmit={submitting(() => project && importing.run(() => propose(project)))}>
        <RepositoryChoice value={project} onValue={(project) => choose({ project })} />
        <details class="more">
          <summary>Set the boundary yourself</summary>
          <div class="stack">
            <AreaField
              label="Paths to change"
              hint="One on each line. They replace those in the issue's block."
              verbatim
              value={write}
              onValue={setWrite}
            />
            <AreaField
              label="Checks"
              hint="One command on each line. They replace the block's too."
              verbatim
              value={checks}
              onValue={setChecks}
            />
            <Choice label="Risk" options={RISK_OPTIONS} value={risk} onValue={setRisk} />
          </div>
        </details>
        <p class="hint">
          {isFirst
            ? "It becomes a proposal. You see its boundary and checks before anything runs."
            : "If the issue has changed, its proposal is replaced. An item that you have adopted stays as it is."}
        </p>
        <LinearProblem error={importing.error} />
        <div class="actions fill">
          <Button look={isFirst ? "primary" : undefined} busy={importing.busy} disabled={!project}>
            {isFirst ? "Import" : "Import again"}
          </Button>
        </div>
      </form>
    </Section>
  );
}
