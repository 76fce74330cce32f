// Plans of one work item in one card. Those that wait can be approved together.
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import type { PlanView } from "../../generated/protocol";
import { Button } from "../../ui/Button";
import { lacksPairing, PairFirst } from "../work/PairFirst";
import { Approve, Choices } from "./Choices";
import type { Setting } from "./Choices";
import { PlanBody } from "./PlanBody";
import { spotlight } from "./spotlight";

/** `children` head the card. */
export function PlanGroup({
  plans,
  children,
  ...setting
}: Setting & { plans: PlanView[]; children?: ComponentChildren }) {
  const waiting = plans.filter(({ state }) => state === "planned");
  const card = useRef<HTMLUListElement>(null);
  // A plan that joins the others later may lie outside the screen, so "all" doesn't take it in unasked.
  const [known] = useState(() => new Set(waiting.map(({ presented }) => presented)));
  const [, redraw] = useState({});
  for (const { id, presented } of waiting) if (id === spotlight.value?.id) known.add(presented);
  const readAgain = () => {
    for (const { presented } of waiting) known.add(presented);
    redraw({});
    card.current?.querySelector("article")?.focus({ preventScroll: true });
    card.current?.scrollIntoView();
  };
  const together = waiting.every(({ presented }) => known.has(presented)) ? (
    <div class="actions fill">
      <Approve
        plans={waiting}
        name={waiting.length === 2 ? "Approve both" : `Approve all ${waiting.length}`}
        {...setting}
      />
    </div>
  ) : (
    <div class="changed" role="alert">
      <p>
        <strong>Another write came while you had these open.</strong> Read it before you approve them together.
      </p>
      <Button onClick={readAgain}>Read them again</Button>
    </div>
  );
  const isBarred = waiting.some((plan) => lacksPairing(plan, setting.host));
  return (
    <ul class="card rows" ref={card}>
      {children && <li>{children}</li>}
      {plans.map((plan) => (
        <li key={plan.presented}>
          <PlanBody plan={plan}>
            <Choices plan={plan} {...setting} />
          </PlanBody>
        </li>
      ))}
      {(isBarred || waiting.length > 1) && (
        <li class="plans-foot">{isBarred ? <PairFirst host={setting.host} /> : together}</li>
      )}
    </ul>
  );
}
