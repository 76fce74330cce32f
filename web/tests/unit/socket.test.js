// The connection's behaviour across drops, with a stand-in socket and clock.
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ResumingConnection } from "../../src/connection/resuming";
import { dialSocket } from "../../src/connection/socket";

let sockets;
let connection;
const socket = () => sockets.at(-1);

class StandIn {
  sent = [];
  constructor() {
    sockets.push(this);
  }
  send(text) {
    this.sent.push(JSON.parse(text));
  }
  close() {}
  say(frame) {
    this.onmessage({ data: JSON.stringify(frame) });
  }
  welcome() {
    this.onopen();
    this.say({ type: "welcome" });
  }
}

function reconnect() {
  socket().onclose();
  vi.advanceTimersByTime(250);
  socket().welcome();
}

beforeEach(() => {
  sockets = [];
  vi.useFakeTimers();
  vi.stubGlobal("WebSocket", StandIn);
  connection = new ResumingConnection(dialSocket("http://host", "secret"));
  socket().welcome();
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

test.for(["taskrun.secret", "passwords.add"])("%s fails with its line, and is not sent on the next", async (method) => {
  const reply = connection.call(method, { secret: "hunter2" });
  expect(JSON.stringify(socket().sent)).toContain("hunter2");
  reconnect();
  await expect(reply).rejects.toThrow("may have been done");
  expect(JSON.stringify(socket().sent)).not.toContain("hunter2");
});

test("an unanswered call is sent again under the same request id, and an answered one is not", async () => {
  const reply = connection.call("taskrun.abort", { run_id: "r" });
  const [, first] = socket().sent;
  expect(first.request_id).toMatch(/^[0-9a-f]{32}$/);
  reconnect();
  expect(socket().sent).toEqual([{ type: "hello", token: "secret" }, first]);
  socket().say({ type: "reply", id: first.id, result: "done" });
  expect(await reply).toBe("done");
  reconnect();
  expect(socket().sent).toHaveLength(1);
});

test("a stream resumes from its last number and repeats nothing", () => {
  const seen = [];
  connection.watch("r", 10, { items: (items) => seen.push(...items.map((item) => item.seq)), failed() {} });
  const { id } = socket().sent[1];
  socket().say({ type: "events", id, items: [{ seq: 11 }, { seq: 12 }] });
  reconnect();
  expect(socket().sent[1]).toEqual({ type: "watch", id, run_id: "r", after: 12 });
  socket().say({ type: "events", id, items: [{ seq: 12 }, { seq: 13 }] });
  expect(seen).toEqual([11, 12, 13]);
});

test("retries back off, and waking tries at once", () => {
  socket().onclose();
  vi.advanceTimersByTime(250);
  socket().onclose();
  vi.advanceTimersByTime(499);
  expect(sockets).toHaveLength(2);
  connection.wake();
  expect(sockets).toHaveLength(3);
});

test("a socket that died in silence is replaced after waking", () => {
  connection.wake();
  vi.advanceTimersByTime(10_250);
  expect(sockets).toHaveLength(2);
});

test("a change of network starts a fresh session at once, with the open calls", () => {
  void connection.call("taskrun.abort", { run_id: "r" });
  connection.renew();
  socket().welcome();
  expect(sockets.map(({ sent }) => sent[1])).toEqual([sockets[0].sent[1], sockets[0].sent[1]]);
});

test("an idle connection sends nothing", () => {
  vi.advanceTimersByTime(3_600_000);
  expect(sockets).toHaveLength(1);
  expect(socket().sent).toHaveLength(1);
});

test("a frame that would close the socket is refused here", async () => {
  const message = "\u0001".repeat(1024 * 1024);
  await expect(connection.call("task.followup", { run_id: "r", message })).rejects.toMatchObject({ code: "too-large" });
  expect(socket().sent).toHaveLength(1);
});

test("a refused token ends the calls and the retries", async () => {
  const reply = connection.call("host.info", {});
  socket().say({ type: "closing", error: { code: "unauthorized", message: "Revoked.", hint: null } });
  await expect(reply).rejects.toMatchObject({ code: "unauthorized" });
  connection.wake();
  vi.runAllTimers();
  expect(sockets).toHaveLength(1);
  expect(connection.reach.value).toBe("closed");
});
