// Draws the blocks of a transcript.
import { useMemo, useRef } from "preact/hooks";
import type { Entry, Run } from "../../generated/protocol";
import { Markdown } from "../../markdown/Markdown";
import { hideMarkers } from "../../markdown/source";
import { agentName, findAgent } from "../../state/host";
import { plainText } from "../../state/plain";
import { billing, cost, SANDBOX_NAMES, tokens, withoutColours } from "../../text/format";
import { fold } from "../../transcript/blocks";
import type { Block } from "../../transcript/blocks";
import { keyed } from "../../transcript/keys";
import { AccessFacts } from "../../ui/Facts";
import { Icon } from "../../ui/Icon";
import { Unsandboxed } from "../../ui/RunState";
import { Wanted } from "../../ui/SignIn";
import { Words } from "../../ui/Words";
import { Fill } from "./Fill";
import { Given } from "./Message";
import { PhoneCall } from "./PhoneCall";
import { Steps } from "./Steps";

export function Transcript({ entries, run, atEnd }: { entries: readonly Entry[]; run: Run; atEnd: boolean }) {
  const blocks = useMemo(() => fold(entries, atEnd), [entries, atEnd]);
  const keys = useRef(new Map<Block, number>());
  const name = agentName(run.agent);
  const { scripted = false, has_login: signsIn = false } = findAgent(run.agent) ?? {};
  // Typing in the box below must not draw all this again.
  return useMemo(() => {
    const live = run.state === "running" || run.state === "needs-input";
    const lastTurn = blocks.findLast((block) => block.kind === "turn")?.seq ?? 0;
    keys.current = keyed(blocks, keys.current);
    const draw = ([block, key]: [Block, number]) => {
      const isLast = atEnd && block === blocks.at(-1);
      if (hasCard(block, run, isLast)) return null;
      if (block.kind === "turn")
        return <Turn key={key} block={block} name={name} scripted={scripted} signsIn={signsIn} />;
      if (block.kind === "message") return <Given key={key} run={run} body={block.body} />;
      const active = live && block.seq > lastTurn;
      return <Content key={key} block={block} run={run.id} live={active} growing={active && isLast} />;
    };
    return <div class="transcript">{[...keys.current].map(draw)}</div>;
  }, [blocks, run, atEnd, name, scripted, signsIn]);
}

/** The run's present state has a card of its own under the transcript, with the buttons. */
function hasCard(block: Block, run: Run, isLast: boolean): boolean {
  if (block.kind === "question") {
    return block.question.from_message || (run.state === "needs-input" && run.question.id === block.question.id);
  }
  return block.kind === "setback" && isLast && ["failed", "limited", "aborted"].includes(run.state);
}

interface TurnProps {
  block: Block & { kind: "turn" };
  name: string;
  scripted: boolean;
  signsIn: boolean;
}

function Turn({ block, name, scripted, signsIn }: TurnProps) {
  return (
    <div class="turn">
      <strong>
        <Icon name="agent" />
        {name} {!scripted && <span class="hint">{block.version}</span>}
      </strong>
      <span class="meta">
        {(signsIn || block.billing !== null) && <span>{billing(block.billing)}</span>}
        {block.sandbox === "none" ? <Unsandboxed /> : <span>{SANDBOX_NAMES[block.sandbox]}</span>}
      </span>
    </div>
  );
}

interface ContentProps {
  block: Exclude<Block, { kind: "turn" | "message" }>;
  run: string;
  live: boolean;
  growing: boolean;
}

function Content({ block, run, live, growing }: ContentProps) {
  switch (block.kind) {
    case "text":
      return <AgentText text={block.text} run={run} growing={growing} />;
    case "steps":
      return <Steps steps={block.steps} run={run} live={live} />;
    case "phone":
      return <PhoneCall block={block} live={live} />;
    case "fill":
      return <Fill block={block} />;
    case "question":
      if (block.question.secret) {
        return (
          <p class="asked">
            <Wanted secret={block.question.secret} />
          </p>
        );
      }
      return (
        <div class="asked">
          <Markdown text={block.question.text} run={run} />
          {block.question.access && (
            <dl class="facts">
              <AccessFacts access={block.question.access} />
            </dl>
          )}
        </div>
      );
    case "notification":
      return (
        <p class="remark notification">
          <Icon name="bell" label="Notification" />
          <span>
            <strong>{block.notification.title}</strong> {block.notification.body}
          </span>
        </p>
      );
    case "work":
      return (
        <p class="remark work">
          <Icon name="branch" label="Palfrey" />
          <span>
            <Words text={block.text} />
          </span>
        </p>
      );
    case "notice":
    case "warning":
    case "setback":
      return (
        <p class={`remark ${block.kind}`}>
          <Icon name={block.kind === "notice" ? "info" : "alert"} />
          <span>
            {withoutColours(block.text)}
            {"times" in block && block.times > 1 && ` (${block.times} times)`}
          </span>
        </p>
      );
    case "usage":
      return (
        <p class="meta usage">
          <span>{tokens(block.usage)}</span>
          <span>{cost(block.usage)}</span>
        </p>
      );
  }
}

export function AgentText({ text, run, growing = false }: { text: string; run: string; growing?: boolean }) {
  const plain = plainText.value;
  return useMemo(() => {
    const shown = hideMarkers(withoutColours(text), growing);
    if (shown.trim() === "") return null;
    return plain ? <pre class="listing">{shown}</pre> : <Markdown text={shown} run={run} />;
  }, [text, run, growing, plain]);
}
