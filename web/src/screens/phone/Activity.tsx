// Every call of a phone tool on this host, each leading to its run.
import type { PhoneUse } from "../../generated/protocol";
import { deedTitle, lookOf } from "../../phone/states";
import { now } from "../../state/ambient";
import { useChanges } from "../../state/hooks";
import { call } from "../../state/host";
import { usePages } from "../../state/pages";
import { to } from "../../state/routes";
import { ago, moment } from "../../text/format";
import { Icon } from "../../ui/Icon";
import { PagedRows, ShowLatest } from "../../ui/Lists";
import { Section } from "../../ui/Screen";
import { Visible } from "../../ui/Visible";

const PAGE_ITEMS = 20;

export function Activity() {
  const list = usePages((cursor) => call("phone.activity", { cursor, limit: PAGE_ITEMS }), []);
  useChanges(({ kind }) => (kind === "phone" || kind === "run-deleted") && list.changed());
  return (
    <Section title="Activity" action={<ShowLatest list={list} />}>
      <PagedRows
        list={list}
        none="None yet. Each request will be listed here, allowed or not."
        row={(use) => (
          <li key={use.id}>
            <Row use={use} />
          </li>
        )}
      />
    </Section>
  );
}

function Row({ use: { run_id, title, deed, details, state, error, at } }: { use: PhoneUse }) {
  const { name, icon, tone } = lookOf(state, error);
  return (
    <a class="row run-row" href={to.run(run_id)}>
      <span class={`disc ${tone}`}>
        <Icon name={icon} />
      </span>
      <span class="row-body">
        <span class="row-title">{deedTitle(deed)}</span>
        {details && (
          <span class="row-gist verbatim">
            <Visible text={details} />
          </span>
        )}
        <span class="meta">
          <span class={`state ${tone}`}>{name}</span>
          <time dateTime={at} title={moment(at)}>
            {ago(at, now.value)}
          </time>
          <span class="shrinks">{title}</span>
        </span>
        {error && <span class="hint">{error.message}</span>}
      </span>
      <Icon name="next" />
    </a>
  );
}
