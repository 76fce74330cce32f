// A task's webhook: where to send events, and the secret that lets them in.
import { useState } from "preact/hooks";
import { useQuery } from "../../state/hooks";
import { call, shownHost } from "../../state/host";
import { announce } from "../../ui/Announcer";
import { Button } from "../../ui/Button";
import { Copyable, CopyButton } from "../../ui/Copy";
import { Bullets } from "../../ui/Facts";
import { QueryProblem } from "../../ui/Problem";
import { Section } from "../../ui/Screen";
import { ConfirmSheet, useToggle } from "../../ui/Sheet";
import { Loading } from "../../ui/States";

export function Webhook({ id }: { id: string }) {
  const query = useQuery(() => shownHost().callWhenBack("task.webhook", { id }), [id]);
  const [revealed, setRevealed] = useState(false);
  const renewing = useToggle();
  const hook = query.value;
  const renew = async () => {
    await call("task.webhook", { id, renew: true });
    query.reload();
    announce("The secret is renewed.");
  };
  const ways = [
    "In the header `Authorization: Bearer SECRET`.",
    "As the secret of a GitHub webhook, which signs each request with it.",
    "As the secret token of a GitLab webhook.",
    `At the end of the path, as \`/hook/${id}/SECRET\`, for a sender that can't set headers.`,
  ];
  return (
    <Section title="Webhook">
      <QueryProblem query={query} />
      {!hook && !query.error && <Loading />}
      {hook && (
        <div class="card padded">
          <div class="field">
            <span class="field-name">Address</span>
            <Copyable text={hook.url} what="the address" />
            <p class="hint">POST to it. From outside the host, put its path after your tunnel's address.</p>
          </div>
          <div class="field">
            <span class="field-name">Secret</span>
            <div class="copyable">
              {revealed ? (
                <code>{hook.secret}</code>
              ) : (
                <code class="masked" role="img" aria-label="Hidden">
                  {"•".repeat(16)}
                </code>
              )}
              <Button look="quiet" onClick={() => setRevealed(!revealed)}>
                {revealed ? "Hide" : "Reveal"}
              </Button>
              <CopyButton text={hook.secret} what="the secret" />
            </div>
            <details class="more">
              <summary>Ways to send it</summary>
              <Bullets items={ways} />
            </details>
          </div>
          <div class="actions">
            <Button icon="key" onClick={renewing.open}>
              Renew secret
            </Button>
          </div>
        </div>
      )}
      <ConfirmSheet title="Renew the secret?" verb="Renew" toggle={renewing} act={renew}>
        The old one stops working at once, so every sender needs the new one.
      </ConfirmSheet>
    </Section>
  );
}
