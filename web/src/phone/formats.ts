// An agent's drafts as the links and files that a phone's own apps open. No word of the agent's can add a field.
import type { Email, NewCalendarEvent, NewContact, Sms } from "../generated/protocol";
import { byteLength } from "../text/format";

const BREAKS = /\r\n|[\r\n\u0085\u2028\u2029]/g;
const LINE_BYTES = 75;

/** Android reads the text after "?", and iOS after "&". */
export function smsLink({ to, body }: Sms): string {
  return `sms:${to.replace(/[^\d+]/g, "")}?&body=${encodeURIComponent(body)}`;
}

export function emailLink({ to, cc, bcc, subject, body }: Email): string {
  const addresses = (list: string) =>
    list
      .split(",")
      .map((address) => encodeURIComponent(address.trim()).replace(/%40/g, "@"))
      .filter(Boolean)
      .join();
  const fields = Object.entries({
    cc: cc && addresses(cc),
    bcc: bcc && addresses(bcc),
    subject: subject && encodeURIComponent(subject.replace(BREAKS, " ")),
    body: body && encodeURIComponent(body.replace(BREAKS, "\r\n")),
  }).flatMap(([name, value]) => (value ? `${name}=${value}` : []));
  return `mailto:${addresses(to)}${fields.length > 0 ? "?" : ""}${fields.join("&")}`;
}

export function vCard({ name, phone, email }: NewContact): string {
  return file([
    "BEGIN:VCARD",
    "VERSION:3.0",
    `N:;${escaped(name)};;;`,
    ...texts({ FN: name, TEL: phone, EMAIL: email }),
    "END:VCARD",
  ]);
}

export function iCalendar(event: NewCalendarEvent, id: string, now: Date): string {
  const utc = (time: string | Date) => new Date(time).toISOString().replace(/[-:]|\.\d+/g, "");
  const [start, end] = [utc(event.startTime), utc(event.endTime)];
  return file([
    "BEGIN:VCALENDAR",
    "VERSION:2.0",
    "PRODID:-//Palfrey//Draft//EN",
    "BEGIN:VEVENT",
    `UID:${escaped(id)}@palfrey.invalid`,
    `DTSTAMP:${utc(now)}`,
    `DTSTART:${start}`,
    // The format wants an end to be later than its start.
    ...(end === start ? [] : [`DTEND:${end}`]),
    ...texts({ SUMMARY: event.title, LOCATION: event.location, DESCRIPTION: event.description }),
    "END:VEVENT",
    "END:VCALENDAR",
  ]);
}

function texts(fields: Record<string, string | null>): string[] {
  return Object.entries(fields).flatMap(([name, text]) => (text ? `${name}:${escaped(text)}` : []));
}

function escaped(text: string): string {
  return text
    .replace(/[\\,;]/g, "\\$&")
    .replace(BREAKS, "\\n")
    .replace(/(?!\t)\p{Cc}/gu, "");
}

function file(lines: string[]): string {
  return lines.map((line) => `${folded(line)}\r\n`).join("");
}

function folded(line: string): string {
  let [whole, used] = ["", 0];
  for (const char of line) {
    const bytes = byteLength(char);
    if (used + bytes > LINE_BYTES) [whole, used] = [`${whole}\r\n `, 1];
    [whole, used] = [whole + char, used + bytes];
  }
  return whole;
}
