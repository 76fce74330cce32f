// Schedules, limits and the rest of a saved task, between the host's spelling and the editor's fields.
import { expect, test } from "vitest";
import {
  entriesOf,
  INTERVALS,
  isInstant,
  lack,
  NEW_ENTRY,
  readCron,
  spell,
  withKind,
} from "../../src/schedule/entries";
import { inUnits, limitsComplaint, limitsFormOf, limitsInWords, limitsOf } from "../../src/schedule/limits";
import { NO_LIMITS, taskDefaults, toSeconds } from "../../src/schedule/limits";
import { isElsewhere, slot, zoneNames } from "../../src/schedule/zones";
import { boundsChanges, boundsComplaint, boundsOf, deletesMore } from "../../src/screens/settings/bounds";
import { savedChangesOf, savedFormOf, savedSpecOf, unfinished } from "../../src/screens/tasks/editor/form";
import { comingUp, tagsOf } from "../../src/screens/tasks/standing";

const TASK = {
  id: "t",
  title: "Tidy",
  prompt: "Tidy",
  agent: "shell",
  project: "/shop",
  in_place: false,
  access: { write: [], read: [], env: [], grants: [] },
  confirm: false,
  schedule: { crons: ["@daily", "05 9 * * MON-FRI"], times: ["2020-01-01T09:00:00Z"], zone: "UTC", overlap: "queue" },
  triggers: { command: " tail -F log ", folder: null, webhook: false, sms: null, notification: null, each: false },
  limits: { ...NO_LIMITS, timeout_seconds: 100, daily_runs: 0 },
  template: { boundary: ["docs"], risk: "R2", checks: ["a\nb"], reviewer: null },
  plan: "",
  plan_first: false,
  draft: null,
  enabled: true,
  standing: { words: [], next_at: null, waiting: 0, held: null, failures: 0, resting_until: null },
};
const sent = (params) => JSON.parse(JSON.stringify(params));

test.each([
  ["* * * * *", { kind: "interval", minutes: 1 }],
  ["*/15 * * * *", { kind: "interval", minutes: 15 }],
  ["0 */1 * * *", { kind: "interval", minutes: 60 }],
  ["0 */6 * * *", { kind: "interval", minutes: 360 }],
  ["@hourly", { kind: "interval", minutes: 60 }],
  ["*/15 9-17 * * mon-fri", { kind: "interval", minutes: 15, hours: [9, 17], weekdays: [1, 2, 3, 4, 5] }],
  ["0 8-20/2 * * *", { kind: "interval", minutes: 120, hours: [8, 20], weekdays: [0, 1, 2, 3, 4, 5, 6] }],
  ["0 * * * sat", { kind: "interval", minutes: 60, hours: [0, 23], weekdays: [6] }],
  ["@daily", { kind: "daily", time: "00:00" }],
  ["05 7 * * *", { kind: "daily", time: "07:05" }],
  ["30 18 * * MON-wed,sat", { kind: "weekly", time: "18:30", weekdays: [1, 2, 3, 6] }],
  ["0 9 * * 5-7", { kind: "weekly", weekdays: [0, 5, 6] }],
  ["0 9 31 * *", { kind: "monthly", day: "31" }],
  ["0 9 L * *", { kind: "monthly", day: "L" }],
])("%j opens in a friendly form, and is saved as it was", (cron, form) => {
  expect(readCron(cron)).toMatchObject(form);
  expect(spell(readCron(cron))).toBe(cron);
});

test.each([
  "*/7 * * * *",
  "0 */5 * * *",
  "15 * * * *",
  "0 22-6 * * *",
  "0 9-24 * * *",
  "0 9-17,20 * * *",
  "*/15 9-17/2 * * *",
  "0 9-17 1 * *",
  "0 9,17 * * *",
  "0 9 1 * 1",
  "0 9 */1 * 1",
  "0 9 * jan *",
  "0 9 * * fri-mon",
  "0 9 * * 5L",
  "0 9 * * 1-5/2",
  "0 24 * * *",
  "@yearly",
  "constructor",
])("%j fits no friendly form, and stays as it is", (cron) => {
  expect(readCron(cron).kind).toBe("cron");
  expect(spell(readCron(cron))).toBe(cron);
});

test("what the friendly form writes reads back the same", () => {
  const entries = [
    ...INTERVALS.map((minutes) => ({ kind: "interval", minutes })),
    { kind: "daily", time: "23:59" },
    { kind: "weekly", time: "00:05", weekdays: [0, 3] },
    { kind: "monthly", time: "12:00", day: "L" },
  ];
  for (const entry of entries) expect(readCron(spell({ ...NEW_ENTRY, ...entry }))).toMatchObject(entry);
});

test("an edit replaces the saved spelling, and undoing it brings that back", () => {
  const entry = readCron("0 9 * * mon-fri");
  expect(spell({ ...entry, time: "09:30" })).toBe("30 9 * * 1,2,3,4,5");
  expect(withKind({ ...entry, weekdays: [1] }, "cron").cron).toBe("0 9 * * 1");
  expect(spell(withKind(withKind(entry, "daily"), "weekly"))).toBe("0 9 * * mon-fri");
  expect(lack({ ...entry, weekdays: [] })).toContain("day");
});

test("a date with an offset is told from a local one", () => {
  const times = ["2027-04-20T09:00", "2027-04-20T09:00:05", "2027-04-20T09:00:00Z", "2027-04-20T09:00:00-05:00"];
  const entries = entriesOf({ crons: [], times });
  expect(entries.map(isInstant)).toEqual([false, false, true, true]);
  expect(entries.map(spell)).toEqual(times);
});

test("opening a task and saving it sends nothing, and an edit sends only its own part", () => {
  const form = savedFormOf(TASK);
  expect(sent(savedChangesOf(TASK, form, true))).toEqual({ id: "t" });
  expect(sent(savedChangesOf(TASK, form, false))).toEqual({ id: "t" });
  expect(sent(savedChangesOf(TASK, { ...form, zone: "" }, true))).toEqual({
    id: "t",
    schedule: { ...TASK.schedule, zone: null },
  });
});

test("a template that is out of sight is not sent", () => {
  const form = { ...savedFormOf(TASK), inPlace: true };
  expect(savedSpecOf(form, false).template.boundary).toEqual([]);
  expect(savedChangesOf(TASK, form, false).template.boundary).toEqual([]);
});

test("an empty limit is the default, 0 is none, and anything else must be a number", () => {
  expect(limitsOf(limitsFormOf(TASK.limits))).toEqual(TASK.limits);
  const form = savedFormOf(TASK);
  for (const typed of ["1,000", "ten", "-1", "1.5", "1e3", "9".repeat(12)]) {
    expect(unfinished({ ...form, limits: { ...form.limits, daily_runs: typed } })).toContain("Runs a day");
  }
  expect(limitsComplaint({ ...form.limits, daily_cost_usd: " .5 " })).toBeNull();
  expect(toSeconds("0.001", 60)).toBe(1);
  for (let seconds = 0; seconds < 4000; seconds++) {
    for (const unit of [60, 3600]) expect(toSeconds(inUnits(seconds, unit), unit)).toBe(seconds);
  }
});

test("the default caps are for tasks with events, and the default timeout is the host's", () => {
  expect(limitsInWords(NO_LIMITS, taskDefaults(NO_LIMITS, false))).toBe("4 h a run");
  expect(limitsInWords(TASK.limits, taskDefaults(NO_LIMITS, true))).toBe("1 min 40 s a run; 20M tokens, $10.00 a day");
  expect(limitsInWords(NO_LIMITS, taskDefaults({ ...NO_LIMITS, timeout_seconds: 0 }, false))).toBe("None");
});

test("settings send what changed, and ask whenever more would be deleted", () => {
  const values = { max_parallel: 4, confirm_seconds: 100, limits: NO_LIMITS, keep_days: 30, keep_awake: true };
  const keeping = (keepDays) => ({ ...boundsOf(values), keepDays });
  expect(sent(boundsChanges(values, keeping("0")))).toEqual({ keep_days: 0 });
  expect(["0", "29", "30", "31"].map((days) => deletesMore(values, keeping(days)))).toEqual([
    false,
    true,
    false,
    false,
  ]);
  expect(deletesMore({ ...values, keep_days: 0 }, keeping("365"))).toBe(true);
  expect(boundsComplaint(keeping(""))).toContain("Days to keep");
});

test("zones are compared and offered by their present names", () => {
  expect(isElsewhere("Asia/Calcutta", "Asia/Kolkata")).toBe(false);
  expect(isElsewhere("Etc/UTC", "UTC")).toBe(false);
  expect(isElsewhere("Europe/Berlin", "UTC")).toBe(true);
  expect(zoneNames()).toContain("Europe/Kyiv");
  const time = "2027-04-20T01:15:00Z";
  expect(slot(time, Date.parse(time), "Asia/Kolkata")).toContain("6:45");
  expect(() => slot(time, 0, "Mars/Olympus")).not.toThrow();
});

test("only tasks that will run are coming up, and a rest that is over is no longer shown", () => {
  const due = (id, next_at, more) => ({ ...TASK, id, standing: { ...TASK.standing, next_at }, ...more });
  const tasks = [
    due("later", "2027-01-02T00:00:00Z"),
    due("never", null),
    due("unplanned", "2027-01-01T00:00:00Z", { plan_first: true }),
    due("sooner", "2027-01-01T12:00:00Z"),
  ];
  expect(comingUp(tasks).map(({ task }) => task.id)).toEqual(["sooner", "later"]);
  const resting = { ...TASK, standing: { ...TASK.standing, resting_until: "2027-01-01T00:00:00Z" } };
  expect(tagsOf(resting, 0)).toMatchObject([{ name: "Backing off" }]);
  expect(tagsOf(resting, Date.parse("2027-01-02"))).toEqual([]);
});
