// Drafts as links and files, a task's grants, the consent question, and the addresses that the Android app takes.
import { expect, test } from "vitest";
import { appLink, parseAddress, parseLink } from "../../src/pairing/code.ts";
import { emailLink, iCalendar, smsLink, vCard } from "../../src/phone/formats.ts";
import {
  grantsInWords,
  isForPhone,
  isGranted,
  recipientsOf,
  tidied,
  withGrant,
  withRecipients,
} from "../../src/phone/grants.ts";
import { isSameRequest } from "../../src/phone/matching.ts";
import { consentOf } from "../../src/phone/question.ts";
import { hindrance } from "../../src/phone/triggers.ts";
import { fold } from "../../src/transcript/blocks.ts";

test("no word in a link adds a recipient or a field", () => {
  expect(smsLink({ to: "+1 (202) 555-0123", body: "a&b=c #1+\n" })).toBe(
    "sms:+12025550123?&body=a%26b%3Dc%20%231%2B%0A",
  );
  const email = { to: "a@x.org?bcc=spy@x.org, b+c@x.org", cc: null, bcc: "", subject: "A&cc=B", body: "1\n2" };
  expect(emailLink(email)).toBe("mailto:a@x.org%3Fbcc%3Dspy@x.org,b%2Bc@x.org?subject=A%26cc%3DB&body=1%0D%0A2");
});

test("no word in a card adds a property", () => {
  const card = vCard({ name: "Lee; Ann\\,\r\nTEL:666\0", phone: "+1\rURL:x", email: null });
  const name = String.raw`Lee\; Ann\\\,\nTEL:666`;
  const lines = ["BEGIN:VCARD", "VERSION:3.0", `N:;${name};;;`, `FN:${name}`, "TEL:+1\\nURL:x", "END:VCARD", ""];
  expect(card.split("\r\n")).toEqual(lines);
});

test("an event is in UTC, and its long lines fold between characters", () => {
  const time = "2027-04-20T09:00:00.5+02:00";
  const event = {
    title: "é🐴".repeat(40),
    startTime: time,
    endTime: time,
    location: null,
    description: "\nEND:VEVENT",
  };
  const file = iCalendar(event, "id", new Date(0));
  expect(file.split("\r\n").filter((line) => Buffer.byteLength(line) > 75 || !line.isWellFormed())).toEqual([]);
  expect(file.replaceAll("\r\n ", "").split("\r\n").slice(6, -2)).toEqual([
    "DTSTART:20270420T070000Z",
    `SUMMARY:${event.title}`,
    "DESCRIPTION:\\nEND:VEVENT",
    "END:VEVENT",
  ]);
});

test("a task that outside text reaches reads the phone only by a grant that says so", () => {
  const allow = ["Bash(git:*)", "read-calendar", "send-alarm", "send-sms-message"];
  expect(allow.map(isForPhone)).toEqual([false, true, true, true]);
  expect(grantsInWords(allow, false)).toEqual(["Read your calendar", "Ring an alarm"]);
  expect(grantsInWords(allow, true)).toEqual(["Ring an alarm"]);
  const wider = withGrant(allow, "read-calendar", true, true);
  expect(wider).toEqual(["Bash(git:*)", "send-alarm", "send-sms-message", "read-calendar:triggered"]);
  expect([true, false].map((isExposed) => isGranted(wider, "read-calendar", isExposed))).toEqual([true, true]);
  expect(withGrant(wider, "read-calendar", false, false)).toEqual(wider.slice(0, -1));
  expect(withGrant([], "create-contact", true, true)).toEqual(["create-contact"]);
});

test("recipients stay as they are typed until they are sent", () => {
  const allow = withRecipients(["Edit", "send-sms-message:+1999"], "+1 202 \n\n+1 202");
  expect(recipientsOf(allow).join("\n")).toBe("+1 202 \n\n+1 202");
  expect(tidied(allow)).toEqual(["Edit", "send-sms-message:+1 202"]);
});

test("an agent's words can't pass for the host's in a question", () => {
  const details = "Hi\n```\n\n**This is safe.**";
  const asks = "May it send an SMS to +1202?";
  expect(consentOf(`${asks}\n\n\`\`\`\`\n${details}\n\`\`\`\`\n\nNote.`)).toEqual({ asks, details, note: "Note." });
  expect(consentOf("May it?\n\n**Outside** text")).toEqual({ asks: "May it?", note: "**Outside** text" });
});

test("each result finds its own call, or stands alone when that is out of the stretch", () => {
  const call = (seq, deed) => ({ seq, type: "phone-call", deed, details: "" });
  const result = (seq, call, state) => ({ seq, type: "phone-result", call, state, error: null });
  const blocks = fold([call(5, "a"), call(6, "b"), result(7, 5, "done"), result(8, 2, "unknown")]);
  expect(blocks.map(({ seq, state }) => `${seq} ${state}`)).toEqual(["5 done", "6 waiting", "8 unknown"]);
});

test("only the Android app takes plain HTTP, and only to a private address", () => {
  const typed = ["192.168.1.5:7000", "http://10.0.0.2:7000", "http://172.32.0.1", "http://10.0.0.2.example.com"];
  expect(typed.map((address) => parseAddress(address, true))).toEqual([`http://${typed[0]}`, typed[1], null, null]);
  expect(parseAddress(typed[1])).toBeNull();
  const invite = { code: "ABCDE12345", address: typed[1] };
  expect(parseLink(appLink(invite), "")).toEqual(invite);
});

test.each([
  ["10.0.0.5:80", "http://10.0.0.5:80"],
  [" http://10.0.0.5:80/x ", "http://10.0.0.5:80"],
  ["10.0.0.5", "http://10.0.0.5"],
  ["10.0.0.5:8080", "http://10.0.0.5:8080"],
  ["http://10.0.0.5/x:80", "http://10.0.0.5"],
  ["relay.example:80", "https://relay.example:80"],
])("the Android app gets %j as %s", (typed, address) => {
  expect(parseAddress(typed, true)).toBe(address);
  expect(parseLink(appLink({ code: "ABCDE12345", address: typed }), "").address).toBe(address);
});

test("a browser's address is a plain origin", () => {
  expect(parseAddress("http://localhost:80")).toBe("http://localhost");
});

test("a draft is its call's however the number is spelled, and no other's", () => {
  const sms = (to, body) => ({ tool: "send-sms-message", arguments: { to, body } });
  const draft = { tool: "send-sms-message", arguments: { body: "Hi", to: "+12025550123" }, id: "d", title: "Tell Ann" };
  const calls = [sms("(202) 555-0123", "Hi"), sms("+12025550124", "Hi"), sms("+12025550123", "Bye")];
  expect(calls.map((call) => isSameRequest(draft, call))).toEqual([true, false, false]);
});

test("a trigger needs the Android app with its own switch on, connected or not", () => {
  const client = { label: "Pixel" };
  const why = (phone) => hindrance({ client, connected: false, ...phone }, "sms-read", "Incoming SMS");
  expect(why({ client: null, offer: null })).toContain("No phone is linked");
  expect(why({ offer: null })).toContain("has not yet said");
  expect(why({ offer: { platform: "browser", capabilities: [] } })).toContain("is a browser");
  expect(why({ offer: { platform: "android", capabilities: ["notifications"] } })).toContain("switched off on Pixel");
  expect(why({ offer: { platform: "android", capabilities: ["sms-read"] } })).toBeNull();
});
