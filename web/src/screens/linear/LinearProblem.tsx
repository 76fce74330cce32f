// An error from a call that reached for Linear, with the way to the connection where that may be its cause.
import type { Fault } from "../../connection/connection";
import { to } from "../../state/routes";
import { Problem } from "../../ui/Problem";

export function LinearProblem({ error, retry }: { error?: Fault | null; retry?: () => void }) {
  if (!error) return null;
  return (
    <Problem error={error} retry={retry}>
      {error.code === "upstream" && (
        <a class="button plain" href={to.linear}>
          Check the connection
        </a>
      )}
    </Problem>
  );
}
