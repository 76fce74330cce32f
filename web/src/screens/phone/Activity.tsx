// Every call of a phone tool on this host, each leading to its run.
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { PhoneUse } from "../../generated/protocol";
import { deedTitle, lookOf } from "../../phone/states";
import { now } from "../../state/ambient";
import { useChanges } from "../../state/hooks";
import { call } from "../../state/host";
import { Occasions } from "../../state/occasions";
import { to } from "../../state/routes";
import { ago, moment } from "../../text/format";
import { Button } from "../../ui/Button";
import { Icon } from "../../ui/Icon";
import { Section } from "../../ui/Screen";
import { ListEnd } from "../../ui/States";
import { Visible } from "../../ui/Visible";

const PAGE_ITEMS = 20;

export function Activity() {
  const list = useMemo(() => new Occasions((cursor) => call("phone.activity", { cursor, limit: PAGE_ITEMS })), []);
  useLayoutEffect(() => void list.load(), []);
  useChanges(({ kind }) => (kind === "phone" || kind === "run-deleted") && list.changed());
  const items = list.items.value;
  const latest = list.stale.value && !list.loading.value && (
    <Button look="quiet" onClick={() => void list.latest()}>
      Show latest
    </Button>
  );
  return (
    <Section title="Activity" action={latest}>
      {items?.length === 0 && <p class="hint">None so far. Each request will be listed here, allowed or not.</p>}
      {items && items.length > 0 && (
        <ul class="card rows">
          {items.map((use) => (
            <li key={use.id}>
              <Row use={use} />
            </li>
          ))}
        </ul>
      )}
      <ListEnd list={list} />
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
