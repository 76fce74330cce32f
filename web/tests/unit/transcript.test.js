// Folding events into blocks, and the bounded stretch that the page holds.
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { fold } from "../../src/transcript/blocks";
import { inputFields } from "../../src/transcript/input";
import { keyed } from "../../src/transcript/keys";
import { OPENING, Reader, STEP } from "../../src/transcript/reader";
import { BUDGET, totalWeight } from "../../src/transcript/stretch";

const body = (text) => ({ text, stored: null });
const text = (words, starts = false) => ({ type: "text", text: words, starts });
const call = (id) => ({ type: "tool-call", id, name: "Bash", summary: "ls", input: body("{}") });
const result = (id, output) => ({ type: "tool-result", id, ok: true, output: body(output) });
const folded = (...events) => fold(events.map((event, index) => ({ seq: index + 1, ...event })));

describe("folding", () => {
  test("joins pieces of text across standard error, until one starts afresh", () => {
    const noise = { type: "stderr", text: "!" };
    expect(folded(text("a", true), noise, text("b"), noise, text("c", true))).toMatchObject([
      { kind: "text", text: "ab" },
      { kind: "steps", steps: [{ kind: "stderr", body: body("!!") }] },
      { kind: "text", text: "c" },
    ]);
  });

  test("never joins text across the owner's message", () => {
    const blocks = folded(text("a"), { type: "message", number: 2, body: body("hi") }, text("b"));
    expect(blocks.map((block) => block.kind)).toEqual(["text", "message", "text"]);
  });

  test("pairs results with calls, within one turn only", () => {
    const ended = { type: "turn-ended", usage: {} };
    const [first, , second] = folded(call("1"), call("2"), result("2", "two"), ended, call("1"), result("1", "one"));
    expect(first.steps).toMatchObject([{ result: null, abandoned: true }, { result: { output: body("two") } }]);
    expect(second.steps).toMatchObject([{ result: { output: body("one") } }]);
  });

  test("shows a result whose call is on an earlier page", () => {
    expect(folded(result("9", "out"))[0].steps).toMatchObject([{ input: null, result: { output: body("out") } }]);
  });

  test("leaves out the call that asks a question, unless it failed", () => {
    const ask = { ...call("1"), name: "palfrey.ask" };
    expect(folded(ask, result("1", "blue"))).toEqual([]);
    expect(folded(call("0"), ask)[0].steps).toMatchObject([{ name: "Bash" }]);
    expect(folded(ask, { ...result("1", "Too long"), ok: false })[0].steps).toHaveLength(1);
  });

  test("counts a notice that repeats", () => {
    const notice = (words) => ({ type: "notice", text: words });
    expect(folded(notice("a"), notice("a"), notice("b")).map((block) => block.times)).toEqual([2, 1]);
  });

  test("passes over an event from a newer host", () => {
    expect(folded({ type: "hologram" })).toEqual([]);
  });
});

test("a text keeps its key while the stretch starts at different places in it", () => {
  const log = [text("a", true), text("b\n"), text("c\n"), call("1"), text("d", true)];
  const stretch = (from) => fold(log.map((event, index) => ({ seq: index + 1, ...event })).slice(from));
  let keys = new Map();
  for (const from of [1, 0, 2]) {
    keys = keyed(stretch(from), keys);
    expect([...keys.values()]).toEqual([2, 4, 5]);
  }
});

describe("a tool's input", () => {
  test("is split into fields, with text unescaped", () => {
    expect(inputFields(body(JSON.stringify({ command: 'echo "a"\nls', timeout: 5 })))).toEqual([
      ["command", 'echo "a"\nls'],
      ["timeout", "5"],
    ]);
  });

  test.each(["*** Begin Patch", "[1]", "null", "{}", '{"cut": "sho'])("stays as it came when it is %s", (input) => {
    expect(inputFields(body(input))).toBeNull();
  });
});

describe("the reader", () => {
  beforeEach(() => vi.useFakeTimers());
  afterEach(() => vi.useRealTimers());

  function open(count, size = 50) {
    const log = [];
    const state = { following: true, listener: null };
    const grow = (more) => {
      const items = Array.from({ length: more }, (_, n) => ({ seq: log.length + n + 1, ...text("x".repeat(1000)) }));
      log.push(...items);
      state.listener?.items(items);
      vi.runAllTimers();
    };
    const host = {
      async call(_method, { after, before = log.length + 1 }) {
        const items = after === undefined ? log.slice(0, before - 1).slice(-size) : log.slice(after, after + size);
        return { items, last_seq: log.length };
      },
      watch(_run, after, listener) {
        expect(after).toBe(log.length);
        state.listener = listener;
        return () => (state.listener = null);
      },
    };
    grow(count);
    const reader = new Reader(
      host,
      "run",
      () => state.following,
      async (change) => change(),
    );
    const span = () => {
      const { entries } = reader.view.value;
      expect(totalWeight(entries)).toBeLessThanOrEqual(BUDGET);
      expect(entries).toEqual(log.slice(entries[0].seq - 1, entries.at(-1).seq));
      return [entries[0].seq, entries.at(-1).seq];
    };
    return { reader, grow, span, state };
  }

  test("opens a short transcript whole, over several pages", async () => {
    const { reader, span } = open(40, 10);
    await reader.latest();
    expect(span()).toEqual([1, 40]);
    expect(reader.view.value).toMatchObject({ hasEarlier: false, hasLater: false });
  });

  test.each([10, 30, 250])("opens on enough, and moves by one amount, when a page has %i events", async (size) => {
    const { reader, span } = open(2000, size);
    await reader.latest();
    const [[opened], held] = [span(), totalWeight(reader.view.value.entries)];
    expect(held).toBeGreaterThanOrEqual(OPENING);
    await reader.earlier();
    const step = opened - span()[0];
    expect(totalWeight(reader.view.value.entries) - held).toBeGreaterThan(0.9 * STEP);
    for (let moves = 0; moves < 5; moves++) await reader.earlier();
    const [start, end] = span();
    expect(start).toBe(opened - 6 * step);
    await reader.later();
    expect(span()[1]).toBe(end + step);
  });

  test("drops the oldest events while the owner follows a flood", async () => {
    const { reader, grow, span } = open(1);
    await reader.latest();
    for (let batch = 0; batch < 30; batch++) grow(100);
    expect(span()[1]).toBe(3001);
    expect(reader.view.value.hasEarlier).toBe(true);
  });

  test("keeps what the owner is reading, and stops listening instead", async () => {
    const { reader, grow, span, state } = open(1);
    await reader.latest();
    state.following = false;
    for (let batch = 0; batch < 30; batch++) grow(100);
    expect(span()[0]).toBe(1);
    expect(reader.view.value.hasLater).toBe(true);
    expect(state.listener).toBeNull();
  });

  test("pages to the start and back with no gap, and is then live again", async () => {
    const { reader, grow, span } = open(2000);
    await reader.latest();
    while (span()[0] > 1) await reader.earlier();
    expect(reader.view.value.hasLater).toBe(true);
    while (span()[1] < 2000) await reader.later();
    grow(1);
    expect(span()[1]).toBe(2001);
  });
});

test("a usage limit that the agent also printed is kept once", () => {
  const blocks = fold([
    { seq: 1, type: "text", starts: true, text: "Halfway.\nYou've hit your limit\n" },
    { seq: 2, type: "notice", text: "You've hit your limit" },
    { seq: 3, type: "status", state: "limited", message: "You've hit your limit" },
  ]);
  expect(blocks.map(({ kind, text }) => [kind, text.trim()])).toEqual([
    ["text", "Halfway."],
    ["setback", "You've hit your limit"],
  ]);
});

test("a stretch from the middle of a stream holds only whole lines", () => {
  const middle = [{ seq: 9, type: "text", starts: false, text: "23\n124\n125\n12" }];
  expect(fold(middle, false)[0].text).toBe("124\n125");
});
