// A run's transcript, then what it waits for, then the box for the owner's next message.
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { Run } from "../../generated/protocol";
import type { Attachment } from "../../state/attachments";
import { useQuery } from "../../state/hooks";
import { call, everyPage, shownHost } from "../../state/host";
import { hasEnded, neverStarted } from "../../state/membership";
import { Reader } from "../../transcript/reader";
import { Button } from "../../ui/Button";
import { Problem, QueryProblem } from "../../ui/Problem";
import { Loading } from "../../ui/States";
import { Unsent } from "../../ui/Unsent";
import { PageView, SecretCard } from "../browser/parts";
import { ConfirmCard } from "./ConfirmCard";
import { holdingPlace, useFollowing } from "./follow";
import { Message } from "./Message";
import { PlanCard } from "./PlanCard";
import { QuestionCard } from "./QuestionCard";
import { ReplyForm, useReply } from "./Reply";
import { SetbackCard } from "./SetbackCard";
import { Transcript } from "./Transcript";
import { Withdrawn } from "./Withdrawn";
import { WorkCard } from "./WorkCard";

export function Conversation({ run }: { run: Run }) {
  const host = shownHost();
  const { connection, outbox } = host;
  const following = useFollowing();
  const reader = useMemo(() => new Reader(connection, run.id, () => following.peek(), holdingPlace), [run.id]);
  useLayoutEffect(() => {
    void reader.latest();
    return () => reader.close();
  }, [reader]);
  const { entries, page: latestPage, hasEarlier, hasLater, loading, error } = reader.view.value;
  const wasOver = useMemo(() => hasEnded(run), [run.id]);

  const reply = useReply(run.id);
  const question = run.state === "needs-input" ? run.question : null;
  const secret = question?.secret;
  const answered = reply.letters.some(
    ({ refusal, params }) => question && !refusal && params.question_id === question.id,
  );

  const pending = useQuery(
    async () =>
      run.pending + run.withdrawn > 0 ? everyPage((cursor) => call("taskrun.pending", { run_id: run.id, cursor })) : [],
    [run.pending, run.withdrawn, run.state, run.turns],
  );
  const lastGiven = entries?.findLast((entry) => entry.type === "message")?.number ?? 0;
  const held =
    run.pending > 0 ? (pending.value?.filter(({ number, withdrawn }) => !withdrawn && number > lastGiven) ?? []) : [];
  const withdrawn = pending.value?.filter((message) => message.withdrawn) ?? [];

  const toEnd = async () => {
    if (hasLater) await reader.latest();
    following.value = true;
  };
  const send = (message: string, attached?: Attachment[]) => {
    const question_id = answered ? undefined : question?.id;
    void outbox.post({ method: "task.followup", params: { run_id: run.id, message, question_id } }, attached);
    void toEnd();
  };
  const page = (way: "earlier" | "later") => () => {
    following.value = false;
    void reader[way]();
  };

  // A message that was written for something else must not pass as a yes to a password or to the phone.
  const mayResend = !neverStarted(run) && !secret && (question?.phone_call ?? null) === null;
  const confirming = run.state === "needs-confirmation";
  return (
    <>
      <div class="conversation">
        {hasEarlier && (
          <div class="centred">
            <Button icon="up" busy={loading} onClick={page("earlier")}>
              Show earlier
            </Button>
          </div>
        )}
        {entries ? <Transcript entries={entries} run={run} atEnd={!hasLater} /> : !error && <Loading />}
        {hasLater && (
          <div class="centred">
            <Button icon="down" busy={loading} onClick={page("later")}>
              Show later
            </Button>
          </div>
        )}
        {error && <Problem error={error} retry={() => void reader.latest()} />}
        {latestPage && (
          <PageView
            run={run.id}
            latest={latestPage}
            isLive={run.state === "running" || question !== null}
            startsOpen={!wasOver}
          />
        )}
        <QueryProblem query={pending} />
        {confirming && <ConfirmCard run={run} messages={held} />}
        {!confirming &&
          held.map(({ number, text }) => <Message key={number} run={run} text={text} note={heldNote(run)} />)}
        {secret && <SecretCard key={question.id} host={host} run={run.id} question={question} secret={secret} />}
        {question && !secret && (
          <QuestionCard key={question.id} run={run} question={question} answered={answered} send={send} />
        )}
        <SetbackCard key={run.updated_at} run={run} />
        {run.planning && run.state === "succeeded" && <PlanCard run={run} />}
        {run.work?.item && hasEnded(run) && (
          <WorkCard key={run.work.item} run={run} name={{ project: run.work.project, id: run.work.item }} />
        )}
        <Withdrawn run={run.id} messages={withdrawn} send={mayResend ? send : undefined} />
        {reply.letters.map((letter) => (
          <Unsent key={letter.id} letter={letter} onEdit={reply.takeBack} />
        ))}
        {run.state === "running" && !hasLater && (
          <p class="working">
            <i />
            Working
          </p>
        )}
      </div>
      {!confirming && !neverStarted(run) && (
        <div class="dock">
          {(!following.value || hasLater) && (
            <div class="jump">
              <Button icon="down" label="Jump to the end" onClick={() => void toEnd()} />
            </div>
          )}
          {/* What is typed in the box is stored as a draft, so there is none while a secret is wanted. */}
          {!secret && <ReplyForm reply={reply} placeholder={invitation(run)} send={send} />}
        </div>
      )}
    </>
  );
}

function heldNote(run: Run): string {
  if (run.state === "queued") return "Queued";
  return run.state === "running" ? "Waits for the agent's turn to end" : "Not yet given to the agent";
}

function invitation(run: Run): string {
  if (run.state === "needs-input" && run.question.tool !== null) return "Deny with a reply";
  if (run.state === "needs-input") return run.question.access ? "Decline with a reason" : "Write an answer";
  if (run.state === "running" || run.state === "queued") return "Add a message for its next turn";
  return run.work?.item && run.work.role === "builder" ? "Ask for a revision" : "Send a follow-up";
}
