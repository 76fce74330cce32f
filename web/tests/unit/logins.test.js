// A task's grants of saved logins, and the browser's events in a transcript.
import { expect, test } from "vitest";
import { grantFor, isForLogins, loginsInWords, scopeOf } from "../../src/browser/grants";
import { fold } from "../../src/transcript/blocks";

test("a grant is read as the host reads it", () => {
  const login = { origin: "https://shop.example:8443", username: "ann: the PIN" };
  for (const scope of [{}, { origin: login.origin }, login]) expect(scopeOf(grantFor(scope))).toEqual(scope);
  expect(scopeOf(" Fill-Password : shop.example  ann ")).toEqual({ origin: "shop.example", username: "ann" });
  expect(["fill-passwords", "execute:fill-password", "send-alarm"].filter(isForLogins)).toEqual([]);
});

test("a grant of every login stands for the narrower ones", () => {
  const allow = ["execute", "fill-password:https://a.example", "fill-password:https://b.example ann"];
  expect(loginsInWords(allow)).toEqual(["Any username at https://a.example", "ann at https://b.example"]);
  expect(loginsInWords([...allow, "FILL-PASSWORD"])).toEqual(["Every saved login"]);
});

test("of the browser's events only a result makes a row, and a page splits no sentence", () => {
  const sign_in = { origin: "https://a.example", username: "ann", kind: "password", within: null };
  const entries = [
    { type: "text", text: "Signing ", starts: true },
    { type: "page", url: "https://a.example/", title: "A" },
    { type: "password-call", sign_in, is_excessive: false },
    { type: "text", text: "in.", starts: false },
    { type: "password-result", sign_in, error: null },
  ];
  expect(fold(entries.map((entry, index) => ({ ...entry, seq: index + 1 })))).toEqual([
    { kind: "text", seq: 1, last: 4, text: "Signing in." },
    { kind: "fill", seq: 5, signIn: sign_in, error: null },
  ]);
});
