// A decision about a plan that the host refused. It is shown apart, since the plan has often left the screen by then.
import { signal } from "@preact/signals";
import { explain } from "../../connection/connection";
import type { Fault } from "../../connection/connection";
import { useAction } from "../../state/hooks";
import { announce } from "../../ui/Announcer";
import { Button } from "../../ui/Button";
import { Problem } from "../../ui/Problem";
import { Sheet } from "../../ui/Sheet";

const refusal = signal<{ title: string; error: Fault } | null>(null);

/** `work` gives the words for how it went. `title` heads a refusal. */
export function useDecision(title: string, reload: () => void) {
  const { busy, run } = useAction();
  const refuse = (thrown: unknown) => {
    const error = explain(thrown);
    // The host's own hint leads to a terminal.
    const hint = error.code === "stale" ? "Read it again as it is now." : error.hint;
    refusal.value = { title, error: { ...error, hint } };
  };
  return { busy, decide: (work: () => Promise<string>) => run(() => work().then(announce, refuse).finally(reload)) };
}

export function Refused() {
  const shown = refusal.value;
  if (!shown) return null;
  const close = () => (refusal.value = null);
  return (
    <Sheet title={shown.title} toggle={{ isOpen: true, open: () => (refusal.value = shown), close }}>
      <Problem error={shown.error} />
      <div class="actions fill">
        <Button onClick={close}>Back to the writes</Button>
      </div>
    </Sheet>
  );
}
