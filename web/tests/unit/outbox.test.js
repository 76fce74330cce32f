// What the outbox keeps of a message that the host refuses.
import { signal } from "@preact/signals";
import { expect, test } from "vitest";
import { Refusal } from "../../src/connection/connection.ts";
import { isErased, Outbox, textOf } from "../../src/state/outbox.ts";

test.each([
  ["wants-secret", "Any words.", ""],
  ["conflict", "The run waits for a password.", "hunter2"],
])("a refusal is read by its code, %s, and not by its words", async (code, message, kept) => {
  const send = () => Promise.reject(new Refusal(code, message));
  const outbox = new Outbox({ key: "", pairing: null, connection: { reach: signal("online") }, send });
  await outbox.post({ method: "task.followup", params: { run_id: "r", message: "hunter2" } });
  expect(outbox.letters.value.map((letter) => [textOf(letter), isErased(letter)])).toEqual([[kept, kept === ""]]);
});
