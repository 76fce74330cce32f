// Messages that no host has taken. The owner may have long left the screen where they wrote, or be unable to reach it.
import { hosts, shown } from "../../state/host";
import { isErased, isInDoubt, textOf } from "../../state/outbox";
import { plural } from "../../text/format";
import { HostName } from "../../ui/Hosts";
import { Icon } from "../../ui/Icon";
import { Section } from "../../ui/Screen";

export function Letters({ refused }: { refused: boolean }) {
  const all = hosts.value.flatMap((host) =>
    host.outbox.letters.value
      .filter(({ refusal }) => Boolean(refusal) === refused)
      // The composer shows its own host's prompts.
      .filter(({ method }) => method === "task.followup" || host !== shown.value)
      .map((letter) => ({ host, letter })),
  );
  if (all.length === 0) return null;
  return (
    <Section title={refused ? "Not sent" : "Pending"}>
      <ul class="card rows">
        {all.map(({ host, letter }) => (
          <li key={letter.id}>
            <a class="row" href={letter.method === "task.followup" ? host.to.run(letter.params.run_id) : host.to.inbox}>
              <span class={`disc ${refused ? "bad" : "calm"}`}>
                <Icon name={refused ? "alert" : "clock"} />
              </span>
              <span class="row-body">
                <span class="row-title">
                  {isErased(letter) ? "A message that was not kept" : textOf(letter).slice(0, 200)}
                </span>
                <span class="meta">
                  <HostName host={host} />
                  {isInDoubt(letter) && <span>May have been sent</span>}
                  {letter.files?.length ? <span>{plural(letter.files.length, "attachment")}</span> : null}
                </span>
              </span>
            </a>
          </li>
        ))}
      </ul>
    </Section>
  );
}
