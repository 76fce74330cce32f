// Takes a completed item to its branch, or to the remote. Each is the owner's own act.
import { useState } from "preact/hooks";
import type { Pushed, WorkView } from "../../generated/protocol";
import { useAction } from "../../state/hooks";
import { call } from "../../state/host";
import { Button } from "../../ui/Button";
import { ActionProblem } from "../../ui/Problem";
import { Words } from "../../ui/Words";

export function Landing({ item: { project, id, to_land } }: { item: WorkView }) {
  const landing = useAction();
  const pushing = useAction();
  const [pushed, setPushed] = useState<Pushed | null>(null);
  const push = async () => setPushed(await call("work.push", { project, id }));
  return (
    <>
      <div class="actions fill">
        {to_land && (
          <Button
            look="primary"
            icon="branch"
            busy={landing.busy}
            onClick={() => landing.run(() => call("work.land", { project, id }))}
          >
            Land
          </Button>
        )}
        <Button icon="up" busy={pushing.busy} onClick={() => pushing.run(push)}>
          Push and open a pull request
        </Button>
      </div>
      <div class="stack outcome" role="status">
        {landing.busy && (
          <p class="soft">Landing. If the branch has moved, the merge is checked again, which can take minutes.</p>
        )}
        {pushed && <PushOutcome {...pushed} />}
      </div>
      {to_land && <ActionProblem action={landing} />}
      <ActionProblem action={pushing} />
    </>
  );
}

function PushOutcome({ remote, branch, proof, url, note }: Pushed) {
  return (
    <div class="card padded pushed">
      <p>
        Pushed <span class="mono">{branch}</span> to <span class="mono">{remote}</span>.
      </p>
      {proof && (
        <p class="soft">
          Its proof is there too, as <span class="mono">{proof}</span>.
        </p>
      )}
      {note && (
        <p class="soft">
          <Words text={note} />
        </p>
      )}
      {url && /^https?:\/\//.test(url) && (
        <a href={url} target="_blank" rel="noopener noreferrer">
          {url}
        </a>
      )}
    </div>
  );
}
