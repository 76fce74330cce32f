// One plan: what it says, its exact request and its steps. Nothing in it is markup, and nothing is cut short.
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Effect, Plan } from "../../generated/protocol";
import { moment, plural } from "../../text/format";
import { Fold } from "../../ui/Fold";
import { Icon } from "../../ui/Icon";
import { Visible } from "../../ui/Visible";
import { OutLink } from "../linear/OutLink";
import { spotlight } from "./spotlight";
import { departure, EFFECT_ICONS, gist, headline, isOutgoing, noteOf, PLAN_STATES } from "./words";

/** `children` are its buttons. */
export function PlanBody({ plan, children }: { plan: Plan; children?: ComponentChildren }) {
  const { id, effect, state, steps } = plan;
  const { name, tone } = PLAN_STATES[state];
  const note = noteOf(plan);
  const isPlanned = state === "planned";
  const isOpen = isPlanned || isOutgoing(plan);
  const frame = useRef<HTMLElement>(null);
  const isFresh = spotlight.value?.id === id && spotlight.value.state === state;
  useEffect(() => {
    if (!isFresh) return;
    frame.current?.focus({ preventScroll: true });
    frame.current?.scrollIntoView();
    spotlight.value = null;
  }, [isFresh]);
  return (
    <article class="plan" aria-label={headline(effect)} tabIndex={-1} ref={frame}>
      <div class="lead">
        <span class={`disc ${tone}`}>
          <Icon name={EFFECT_ICONS[effect.type]} />
        </span>
        <div class="row-body">
          <h3>
            <Visible text={headline(effect)} />
          </h3>
          <div class="meta">
            <span class={`state ${tone}`}>{name}</span>
            {isOutgoing(plan) && <Departure plan={plan} />}
            {state === "sent" && note !== null && <OutLink url={note}>See it in Linear</OutLink>}
          </div>
        </div>
      </div>
      {state !== "sent" && note !== null && (
        <p class="soft verbatim plan-note">
          <Visible text={note} />
        </p>
      )}
      {isOpen && <Content effect={effect} />}
      <div class="steps">
        <Fold icon="terminal" name="Exact request" summary={isOpen ? "" : gist(effect)} startsOpen={isPlanned}>
          {!isOpen && <Content effect={effect} />}
          <pre>
            <Visible text={`POST ${plan.url}\n\n${plan.body}`} />
          </pre>
          <p class="hint">Only your key is added to it.</p>
        </Fold>
        {!isPlanned && (
          <Fold icon="clock" name="History" summary={plural(steps.length, "step")}>
            <Steps plan={plan} />
          </Fold>
        )}
      </div>
      {children}
    </article>
  );
}

function Content({ effect }: { effect: Effect }) {
  switch (effect.type) {
    case "comment":
      return (
        <p class="quoted">
          <Visible text={effect.text} />
        </p>
      );
    case "move":
      return (
        <p class="quoted">
          <Visible text={`From ${effect.from.name} to ${effect.to.name}`} />
        </p>
      );
    case "create":
      return (
        <p class="quoted">
          <strong>
            <Visible text={effect.title} />
          </strong>
          {effect.description && <Visible text={`\n\n${effect.description}`} />}
        </p>
      );
  }
}

function Departure({ plan }: { plan: Plan }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const words = departure(plan, now);
  return words === null ? null : <span role="timer">{words}</span>;
}

function Steps({ plan: { steps, approval } }: { plan: Plan }) {
  const approved = steps.findIndex(({ state }) => state === "queued");
  return (
    <ol class="plan-steps">
      {steps.map(({ state, at, actor, note }, index) => (
        <li key={index}>
          <div class="meta">
            <span class={`state ${PLAN_STATES[state].tone}`}>
              {index === approved ? "Approved" : PLAN_STATES[state].step}
            </span>
            <time dateTime={at}>{moment(at)}</time>
            <span>{index === approved && approval?.paired ? `${actor}, on a paired client` : actor}</span>
          </div>
          {note !== null && <Visible text={note} />}
        </li>
      ))}
    </ol>
  );
}
