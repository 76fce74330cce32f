// All that an approval covers: the goal, the builder's account, the checks, the review and the diff.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Attempt, Party, Review, Severity, Verdict, WorkView } from "../../generated/protocol";
import type { Diff } from "../../state/diff";
import { agentName } from "../../state/host";
import { Button } from "../../ui/Button";
import { Bullets } from "../../ui/Facts";
import { Icon } from "../../ui/Icon";
import { Unsandboxed } from "../../ui/RunState";
import type { Look, Tone } from "../../ui/RunState";
import { Section } from "../../ui/Screen";
import { Visible } from "../../ui/Visible";
import { Words } from "../../ui/Words";
import { AgentText } from "../run/Transcript";
import { Checks } from "./Checks";
import { DiffView } from "./DiffView";

const VERDICTS: Record<Verdict, Look> = {
  "accept-ready": { name: "Ready to accept", icon: "check", tone: "good" },
  "changes-requested": { name: "Changes requested", icon: "edit", tone: "bad" },
  "needs-human-decision": { name: "Yours to decide", icon: "question", tone: "attention" },
  blocked: { name: "Blocked", icon: "barred", tone: "bad" },
};

const SEVERITIES: Record<Severity, [name: string, tone: Tone]> = {
  high: ["High", "bad"],
  medium: ["Medium", "attention"],
  low: ["Low", "calm"],
};

/** The bar shows this many characters of a title on a phone, so a goal that only repeats them is left out. */
const TITLE_THAT_FITS = 32;

interface Props {
  item: WorkView;
  diff: Diff;
  file?: string;
  /** It is one of several on the screen, under a heading of its own. */
  nested?: boolean;
}

export function Evidence({ item, diff, file = "", nested }: Props) {
  const { attempt, review, landing, goal, project } = item;
  const part = (title: string, content: ComponentChildren) => (
    <Section key={title} title={title} nested={nested}>
      {content}
    </Section>
  );
  // A proposal from an issue has its whole goal above its Adopt button.
  const aim =
    item.proposal === null &&
    (goal !== item.title || goal.length > TITLE_THAT_FITS) &&
    part(
      "Goal",
      <div class="card padded account">
        <Abridged text={goal}>
          <p class="verbatim">
            <Visible text={goal || item.title} />
          </p>
        </Abridged>
      </div>,
    );
  if (!attempt) return <>{aim}</>;

  const { summary, not_done, checks, breaches } = attempt;
  const account = (summary !== "" || not_done.length > 0) && part("The builder says", <Account attempt={attempt} />);
  const changes = part(
    "Changes",
    <>
      <DiffView key={diff.subject} item={item} diff={diff} start={file} />
      {attempt.left_out.length > 0 && (
        <p class="hint">
          Left out, because git ignores them: <Visible text={attempt.left_out.join(", ")} />
        </p>
      )}
    </>,
  );
  const verdicts = [
    part("Checks", <Checks project={project} checks={checks} skipped={breaches.length > 0} />),
    landing &&
      landing.checks.length > 0 &&
      part("Checks of the merge", <Checks project={project} checks={landing.checks} />),
    review && part("Review", <Opinion review={review} />),
  ];
  // The diff comes first, unless it would bury something that speaks against it.
  const doubted =
    checks.some(({ outcome }) => outcome !== "passed") ||
    (review !== null && (review.verdict !== "accept-ready" || review.findings.length > 0));
  return <>{[aim, account, ...(doubted || nested ? [...verdicts, changes] : [changes, ...verdicts])]}</>;
}

/** Keeps a long text from pushing the diff out of sight. */
function Abridged({ text, children }: { text: string; children: ComponentChildren }) {
  const [whole, setWhole] = useState(false);
  if (text.length < 700 && text.split("\n").length < 14) return <>{children}</>;
  return (
    <div>
      <div class={whole ? undefined : "abridged"} onFocusIn={() => setWhole(true)}>
        {children}
      </div>
      <Button look="quiet" onClick={() => setWhole(!whole)}>
        {whole ? "Show less" : "Show all"}
      </Button>
    </div>
  );
}

function Account({ attempt: { summary, not_done, builder } }: { attempt: Attempt }) {
  return (
    <div class="card padded account">
      <Abridged text={summary}>
        {builder.run ? <AgentText text={summary} run={builder.run} /> : <p class="verbatim">{summary}</p>}
      </Abridged>
      {not_done.length > 0 && (
        <div>
          <p class="state attention">Not done</p>
          <Bullets items={not_done} />
        </div>
      )}
    </div>
  );
}

function Opinion({ review }: { review: Review }) {
  const { name, icon, tone } = VERDICTS[review.verdict];
  return (
    <div class="card padded account">
      <div class="verdict">
        <span class={`disc ${tone}`}>
          <Icon name={icon} />
        </span>
        <strong class={`state ${tone}`}>{name}</strong>
        <span class="hint">{nameOf(review.reviewer)}</span>
        {review.reviewer.sandbox === "none" && <Unsandboxed />}
      </div>
      {review.summary && (
        <p class="verbatim">
          <Words text={review.summary} />
        </p>
      )}
      {review.findings.map(({ severity, summary }, index) => (
        <p key={index} class="finding">
          <span class={`tag ${SEVERITIES[severity][1]}`}>{SEVERITIES[severity][0]}</span>
          <span class="verbatim">
            <Words text={summary} />
          </span>
        </p>
      ))}
    </div>
  );
}

function nameOf({ agent, actor }: Party): string {
  return agent ? agentName(agent) : actor;
}
