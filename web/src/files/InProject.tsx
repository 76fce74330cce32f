// Stands in for a file that an agent linked to in its project, which the host doesn't serve.
import type { Run } from "../generated/protocol";
import { to } from "../state/routes";
import { isAbsolute, slashed, within } from "../text/paths";
import { Path } from "../ui/Facts";
import { Empty } from "../ui/States";

export function InProject({ run: { work }, project, path }: { run: Run; project: string; path: string }) {
  const root = work?.project ?? project;
  const whole = isAbsolute(path) ? path : slashed(`${project}/${path}`);
  return (
    <Empty icon="folder" title="This file is in the project">
      <p>
        <Path path={whole} />
      </p>
      {work?.item ? (
        <>
          <p>The agent worked in a private checkout. What it changed is in the diff.</p>
          <a class="button primary" href={to.item({ project: root, id: work.item }, within(root, whole) ?? "")}>
            See the diff
          </a>
        </>
      ) : (
        <p>Only the files in a run's own folder open here. Ask the agent for a copy, or open it on the host.</p>
      )}
    </Empty>
  );
}
