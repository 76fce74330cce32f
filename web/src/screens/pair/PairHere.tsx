// Pairs a browser that came in by a link with the host that it is on, in one tap.
import type { Host } from "../../state/held";
import { useAction } from "../../state/hooks";
import { shownHost } from "../../state/host";
import { pairThisBrowser } from "../../state/hosts";
import { Button } from "../../ui/Button";
import { ActionProblem } from "../../ui/Problem";

export function PairHere({ host }: { host?: Host }) {
  const pairing = useAction();
  return (
    <>
      <div class="actions">
        <Button icon="key" busy={pairing.busy} onClick={() => pairing.run(() => pairThisBrowser(host ?? shownHost()))}>
          Pair this browser
        </Button>
      </div>
      <ActionProblem action={pairing} />
    </>
  );
}
