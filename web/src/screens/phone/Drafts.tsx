// The drafts that wait for the owner, each with all that it holds and the tap that hands it to the phone's own app.
import { useLayoutEffect, useRef } from "preact/hooks";
import { save } from "../../files/content";
import type { PhoneRequest } from "../../generated/protocol";
import { drafts, keepDraft } from "../../phone/drafts";
import type { Draft } from "../../phone/drafts";
import { emailLink, iCalendar, smsLink, vCard } from "../../phone/formats";
import { isSameRequest } from "../../phone/matching";
import { now } from "../../state/ambient";
import type { Host } from "../../state/held";
import { shown } from "../../state/host";
import { ago, moment } from "../../text/format";
import { Button } from "../../ui/Button";
import { Fact } from "../../ui/Facts";
import { HostName } from "../../ui/Hosts";
import { Section, toTop } from "../../ui/Screen";
import { Visible } from "../../ui/Visible";

export function Drafts() {
  return (
    <Section title="Drafts">
      {drafts.value.map(({ host, draft }) => (
        <Card key={draft.id} host={host} draft={draft} />
      ))}
      <p class="hint">Nothing is sent or saved until you do it in the app that opens.</p>
    </Section>
  );
}

const addressOf = (host: Host, draft: Draft) => `${host.to.inbox}?draft=${draft.id}`;

/** Nothing, unless this browser still has the draft. */
export function DraftLink({ request }: { request: PhoneRequest }) {
  const found = drafts.value.findLast(({ host, draft }) => host === shown.value && isSameRequest(draft, request));
  if (!found) return null;
  return (
    <>
      {" · "}
      <a href={addressOf(found.host, found.draft)}>Open the draft</a>
    </>
  );
}

interface Shape {
  name: string;
  verb: string;
  fields: Record<string, string | null>;
  opens: string | (() => File);
}

function shapeOf(draft: Draft): Shape {
  switch (draft.tool) {
    case "send-sms-message": {
      const fields = { To: draft.arguments.to, Text: draft.arguments.body };
      return { name: "SMS", verb: "Open in Messages", fields, opens: smsLink(draft.arguments) };
    }
    case "send-email": {
      const { to, cc, bcc, subject, body } = draft.arguments;
      const fields = { To: to, Cc: cc, Bcc: bcc, Subject: subject, Text: body };
      return { name: "Email", verb: "Open in Mail", fields, opens: emailLink(draft.arguments) };
    }
    case "create-contact": {
      const { name, phone, email } = draft.arguments;
      const opens = () => new File([vCard(draft.arguments)], "contact.vcf", { type: "text/vcard" });
      return { name: "Contact", verb: "Add to contacts", fields: { Name: name, Phone: phone, Email: email }, opens };
    }
    case "create-calendar-event": {
      const { title, startTime, endTime, location, description } = draft.arguments;
      const [Starts, Ends] = [moment(startTime), moment(endTime)];
      const fields = { Title: title, Starts, Ends, Where: location, Notes: description };
      const opens = () =>
        new File([iCalendar(draft.arguments, draft.id, new Date(draft.at))], "event.ics", { type: "text/calendar" });
      return { name: "Event", verb: "Add to calendar", fields, opens };
    }
  }
}

function Card({ host, draft }: { host: Host; draft: Draft }) {
  const { name, verb, fields, opens } = shapeOf(draft);
  const card = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (location.hash !== addressOf(host, draft)) return;
    card.current?.focus({ preventScroll: true });
    card.current?.scrollIntoView({ block: "nearest" });
  }, []);
  // It stays, since the browser can't tell whether any app took it.
  const accept = () => {
    if (typeof opens !== "string") {
      const file = opens();
      void save(file, file.name);
    }
    keepDraft(host.key, draft.id, { ...draft, wasOpened: true });
  };
  const discard = () => {
    keepDraft(host.key, draft.id, null);
    if (drafts.peek().length === 0) toTop();
  };
  return (
    <article class="card draft" ref={card} tabIndex={-1} aria-label={`${name} draft`}>
      <div class="row-body">
        <h3 class="row-title">{name} draft</h3>
        <span class="meta">
          <HostName host={host} />
          <span class="shrinks">{draft.title}</span>
          <time dateTime={draft.at}>{ago(draft.at, now.value)}</time>
        </span>
      </div>
      <dl class="facts">
        {Object.entries(fields).map(
          ([field, text]) =>
            text && (
              <Fact key={field} name={field}>
                <span class="verbatim">
                  <Visible text={text} />
                </span>
              </Fact>
            ),
        )}
      </dl>
      <div class="actions fill">
        <Button onClick={discard}>{draft.wasOpened ? "Done" : "Discard"}</Button>
        {typeof opens === "string" ? (
          <a class="button primary" href={opens} onClick={accept}>
            {verb}
          </a>
        ) : (
          <Button look="primary" onClick={accept}>
            {verb}
          </Button>
        )}
      </div>
    </article>
  );
}
