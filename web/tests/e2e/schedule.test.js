// The task editor, and tasks that run on a schedule.
import { expect } from "vitest";
import { PHONE } from "./support/browser.js";
import { test } from "./support/fixtures.js";
import { gate, inSeconds } from "./support/host.js";

const entry = (app, number) => app.page.getByRole("group", { name: `Entry ${number}` });
const preview = (app) => app.page.getByRole("status", { name: "Preview" });
const times = (place) => place.locator("time").evaluateAll((all) => all.map((time) => time.dateTime));

async function addEntry(app, number, kind) {
  await app.button(number === 1 ? "Add a schedule" : "Add another time").click();
  await entry(app, number).getByLabel("When").selectOption(kind);
  return entry(app, number);
}

test("a schedule is made without cron, and its words and times are the host's", async ({ host, open }) => {
  const app = await open({ ...PHONE, timezoneId: "Pacific/Chatham" });
  await app.signIn(host);
  await app.visit("tasks/new");
  await app.field("Prompt").fill("echo swept");
  const weekly = await addEntry(app, 1, "On chosen days");
  for (const day of ["Tue", "Wed", "Thu"]) await app.button(day).click();
  await weekly.getByLabel("Time").fill("07:30");
  await (await addEntry(app, 2, "Every month")).getByLabel("Day").selectOption("Last day");
  await (await addEntry(app, 3, "Every few minutes or hours")).getByLabel("Every").selectOption("12 hours");
  await (await addEntry(app, 4, "Once")).getByLabel("Date and time").fill("2099-04-20T09:00");
  const daytime = await addEntry(app, 5, "Every few minutes or hours");
  await daytime.getByLabel("Only some days or hours").click();
  await daytime.getByLabel("Until").selectOption("06:59");
  await daytime.getByText("It ends before it starts").waitFor();
  await daytime.getByLabel("Until").selectOption("16:59");
  await app.field("Time zone").selectOption("Asia/Kolkata");
  await app.text("follows Asia/Kolkata, but this browser is in Pacific/Chatham").waitFor();
  await app.field("If the last run hasn't ended").selectOption("queue");
  await app.page.reload();

  const schedule = {
    crons: ["30 7 * * 1,5", "0 9 L * *", "0 */12 * * *", "0 9-16 * * 1,2,3,4,5"],
    times: ["2099-04-20T09:00"],
    zone: "Asia/Kolkata",
    overlap: "queue",
  };
  const expected = await host.call("task.preview", { schedule, count: 3 });
  await expect.poll(() => times(preview(app))).toEqual(expected.times);
  expect(await preview(app).locator("strong").allInnerTexts()).toEqual(expected.words);
  await app.audit();
  await app.button("Save task").click();

  const when = app.region("When it runs");
  await when.getByText(expected.words[0]).waitFor();
  expect(await times(when)).toEqual([expected.times[0]]);
  expect((await host.call("task.list")).items).toMatchObject([{ schedule }]);
  await app.audit();
  await app.visit("");
  await app.region("Coming up").getByText("echo swept").waitFor();
  await app.audit();
  await app.tab("Tasks");
  await app.text(expected.words[0]).waitFor();
  await app.audit();
  await app.link(/echo swept.*Next/).click();
  await app.field("Enabled").click();
  await when.getByText("None while it is disabled").waitFor();
  expect((await host.call("task.list")).items).toMatchObject([{ schedule, enabled: false }]);
});

test("the host's refusal shows beside the schedule, and nothing unfinished is saved", async ({ app, host }) => {
  const refusal = (text) => app.region("Schedule").getByRole("alert").filter({ hasText: text });
  await app.visit("tasks/new");
  await app.field("Prompt").fill("true");
  await addEntry(app, 1, "Cron expression");
  expect(await app.field("Expression").inputValue()).toBe("0 9 * * *");
  await app.field("Expression").fill("0 9 30 feb *");
  await refusal("never comes").waitFor();
  await app.audit();
  await app.field("When").selectOption("Once");
  await app.button("Save task").click();
  await app.alert("Choose a date").waitFor();
  await app.field("Date and time").fill("2001-01-01T09:00");
  await refusal("in the past").waitFor();

  await app.button("Remove entry 1").click();
  await app.unfold("Limits");
  await app.field("US dollars a day").fill("1,5");
  await app.alert("US dollars a day").waitFor();
  await app.field("US dollars a day").fill("1.5");
  await app.field("Minutes a run").fill("0");
  await app.audit();
  await app.button("Save task").click();
  await app.region("Details").getByText("$1.50 a day").waitFor();
  const limits = { timeout_seconds: 0, daily_runs: null, daily_tokens: null, daily_cost_usd: 1.5 };
  expect((await host.call("task.list")).items).toMatchObject([{ limits, schedule: { crons: [], times: [] } }]);
});

test("saved entries open in the friendly form, and keep their spelling", async ({ app, host }) => {
  const crons = ["@daily", "05 9 * * MON-FRI", "*/7 3 1 1 *"];
  const task = await host.task("true", { schedule: { crons, times: ["2099-01-01T09:00:00+02:00"] }, enabled: false });
  await app.visit(`tasks/${task.id}`);
  await app.link("Edit").click();
  await preview(app).waitFor();
  const kinds = await app.field("When").evaluateAll((all) => all.map((select) => select.value));
  expect(kinds).toEqual(["daily", "weekly", "cron", "once"]);
  await app.field("If the last run hasn't ended").selectOption("queue");
  await app.button("Save task").click();
  await app.text("waits for it").waitFor();
  expect((await host.call("task.get", { id: task.id })).schedule).toEqual({ ...task.schedule, overlap: "queue" });
});

test("the history accounts for a slot that ran and one that was skipped, as they come", async ({ app, host }) => {
  const task = await host.task(gate("go"), { title: "Sweep" });
  const schedule = (time) => host.call("task.update", { id: task.id, schedule: { times: [time] } });
  await app.visit(`tasks/${task.id}`);
  const history = app.region("Slots and events");
  await schedule(inSeconds(2));
  await history.getByText("Ran: 1 slot").waitFor();
  await schedule(inSeconds(2));
  await history.getByText("Skipped: 1 slot").waitFor();
  const { items } = await host.call("task.history", { id: task.id });
  await history.getByText(items[0].reason).waitFor();
  await app.text("All its times have passed").waitFor();
  await history.getByText("Running").scrollIntoViewIfNeeded();
  await app.audit();

  await history.getByRole("link", { name: "Ran" }).click();
  await app.page.locator(".bar").getByText("Scheduled").waitFor();
  const run = await host.reaches(await app.shownRun(), "running");
  await app.back();
  await history.getByText("Running").waitFor();
  host.put(run, "go");
  await history.getByText("Succeeded").waitFor();
});

test("a git project's task holds a work template, unless it works in place", async ({ app, host, shop }) => {
  await app.visit("tasks/new");
  await app.field("Prompt").fill("Tidy the notes");
  await app.button("Project: No project").click();
  await app.page.getByRole("dialog").getByRole("button", { name: "shop" }).click();
  await app.unfold("Work template");
  await app.field("Paths to change").fill("docs");
  await app.page.getByRole("radio", { name: "R3" }).check();
  await app.field("Checks").fill("test -e docs/notes.md");
  await app.field("Reviewer").selectOption("shell");
  await app.audit();
  await app.button("Save task").click();
  await app.region("Details").getByText("test -e docs/notes.md").waitFor();
  const template = { boundary: ["docs"], risk: "R3", checks: ["test -e docs/notes.md"], reviewer: "shell" };
  expect((await host.call("task.list")).items).toMatchObject([{ project: shop.path, template }]);

  await app.link("Edit").click();
  await app.unfold("Options and access");
  await app.field("Work in place").click();
  await app.text("Work template").waitFor({ state: "detached" });
  await app.button("Save task").click();
  await app.region("Details").getByText("In place, on your real files").waitFor();
});

test("a plan is drafted on saving, and counts once the owner has edited and saved it", async ({ app, host }) => {
  host.setAgents(`[shell]\ncommand = ["sh", "-c", "cat >/dev/null; echo '1. Look <b>first</b>.'"]\n`);
  await app.page.reload();
  await app.visit("tasks/new");
  await app.field("Prompt").fill("Sweep");
  await app.field("Draft a plan first").click();
  await app.button("Save task").click();
  await expect.poll(() => app.field("Draft").inputValue()).toBe("1. Look <b>first</b>.");
  await app.audit();

  await app.region("Runs").getByRole("link").click();
  await app.link("Read the draft").waitFor();
  await app.audit();
  await app.visit("");
  await app.page.getByRole("group", { name: "A task's plan to read" }).getByRole("link", { name: "Open task" }).click();
  await app.field("Draft").fill("1. Look.\u202e");
  await app.text("U+202E").waitFor();
  await app.field("Draft").fill("1. Look.\n2. Sweep.");
  await app.button("Save plan").click();
  await app.region("Plan").getByText("2. Sweep.").waitFor();

  await app.button("Draft again").click();
  await expect.poll(() => app.field("Draft").inputValue()).toBe("1. Look <b>first</b>.");
  await app.button("Discard").click();
  await app.button("Edit plan").click();
  await app.field("Text of the plan").fill("Just sweep.");
  await app.audit();
  await app.button("Save plan").click();
  await app.button("Edit plan").waitFor();
  expect((await host.call("task.list")).items).toMatchObject([{ plan: "Just sweep.", draft: null, plan_first: true }]);
});
