// Event triggers, what holds runs back, alerts, and the account of what was used.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agentsToml } from "../../../tests/agents/model.mjs";
import { test } from "./support/fixtures.js";
import { gate, inSeconds, SHELL_AGENT, until } from "./support/host.js";

/** The shell agent would run a message's last line, which here is not the test's. */
const READER = `[reader]\nlabel = "Reader"\ncommand = ["sh", "-c", "cat >/dev/null; echo Read."]\n`;
const MARKUP = "<img src=x onerror=alert(1)> **loud** `now`";

async function deliver(url, secret, body) {
  const response = await fetch(url, { method: "POST", headers: { authorization: `Bearer ${secret}` }, body });
  return response.ok;
}

async function hooked(host, more) {
  host.setAgents(SHELL_AGENT + READER);
  const task = await host.task("Sort the mail", { agent: "reader", triggers: { webhook: true }, ...more });
  const { url, secret } = await host.call("task.webhook", { id: task.id });
  return { task, send: async (body) => expect(await deliver(url, secret, body)).toBe(true) };
}

test("triggers are set in the editor, and a webhook's secret is revealed and renewed", async ({ app, host }) => {
  host.setAgents(READER);
  mkdirSync(join(host.home, "scans"));
  await app.page.reload();
  await app.visit("tasks/new");
  await app.field("Prompt").fill("Sort the mail");
  await app.unfold("Event triggers");
  await app.text("none of your home folder").waitFor();
  await app.field("Command").fill("sleep 600");
  await app.field("Folder to watch").fill("~/scans");
  await app.field("Webhook").click();
  await app.field("A run for each event").click();
  await app.text("100 runs, 20M tokens, $10.00 a day").waitFor();
  await app.audit();
  await app.button("Save task").click();

  await app.button("Reveal").waitFor();
  const [task] = (await host.call("task.list")).items;
  expect(task.triggers).toEqual({
    command: "sleep 600",
    folder: join(host.home, "scans"),
    webhook: true,
    sms: null,
    notification: null,
    each: true,
  });
  const { url, secret } = await host.call("task.webhook", { id: task.id });
  expect(await app.page.content()).not.toContain(secret);
  await app.text(url).waitFor();
  await app.audit();
  await app.button("Reveal").click();
  await app.text(secret).waitFor();
  await app.button("Renew secret").click();
  await app.button("Renew").click();
  await app.text(secret).waitFor({ state: "detached" });
  const renewed = await app.region("Webhook").locator(".copyable code").last().innerText();
  expect([await deliver(url, secret, "old"), await deliver(url, renewed, MARKUP)]).toEqual([false, true]);

  await app.link(/Ran: 1 event/).waitFor();
  await app.region("Slots and events").getByText(MARKUP).waitFor();
  await app.leave(() => app.link(/Ran: 1 event/).click());
  await app.said("Read.").waitFor();
  expect(await app.page.locator(".bubble").allInnerTexts()).toEqual(["Sort the mail"]);
  await app.page.locator(".from-palfrey").getByText("untrusted data").waitFor();
  expect(await app.text("onerror").count()).toBe(0);
  await app.unfold("Events");
  await expect.poll(() => app.page.locator(".events pre").allInnerTexts()).toEqual([MARKUP]);
  expect(await app.page.locator("main img").count()).toBe(0);
  await app.audit();
  await app.button("Details and files").click();
  await app.text("none of your home folder").waitFor();
});

test("a long event is fetched on request, and one to confirm shows with its expiry", async ({ app, host }) => {
  const { task, send } = await hooked(host, { confirm: true });
  await send(`${"lorem ".repeat(5000)}the very end`);
  await app.link(/Sort the mail.*Expires.*1 event/).click();
  await app.text("the very end").waitFor();
  await app.region("Start this run?").getByText("Expires").waitFor();
  await app.audit();
  await app.button("Confirm").click();
  await app.said("Read.").waitFor();
  await app.unfold("Events");
  await app.page.getByRole("button", { name: /^Show more of/ }).click();
  await app.text("the very end").waitFor();
  expect((await app.shownRun()).task_id).toBe(task.id);
});

test("a cap raises an alert and holds events, which the owner can drop", async ({ app, host }) => {
  const { task, send } = await hooked(host, { limits: { daily_runs: 1 } });
  await send("first");
  await app.link(/Sort the mail.*Succeeded/).waitFor();
  for (const body of ["second", "third"]) await send(body);
  const alert = app.region("Needs you").getByRole("group", { name: "Daily cap reached" });
  await alert.waitFor();
  expect(await app.page.title()).toBe("(1) Inbox · Palfrey");
  await app.audit();
  await app.tab("Tasks");
  await app.link(/Held.*2 waiting/).waitFor();
  await app.visit("");
  await alert.getByRole("link", { name: "Open task" }).click();

  await app.region("Held").getByText("2 events wait").waitFor();
  await app.audit();
  await app.visit("");
  await app.button("Dismiss").click();
  await alert.waitFor({ state: "detached" });
  await app.visit(`tasks/${task.id}`);
  await app.button("Drop them").click();
  await app.button("Drop").click();
  await app.text("Dropped: 2 events").waitFor();
  await app.button("Drop them").waitFor({ state: "detached" });
});

test("a command that keeps ending shows on its task, with its output as text", async ({ app, host }) => {
  await host.task("true", { title: "Watch", triggers: { command: `echo '${MARKUP}' >&2; exit 3` } });
  await app.tab("Tasks");
  await app.link(/Watch.*Trigger broken/).click();
  await app.region("A command keeps ending").getByText(MARKUP).waitFor();
  await app.audit();
});

test("the errors of a command that goes on show on its task, as text", async ({ app, host }) => {
  const { id } = await host.task("true", { triggers: { command: `echo '${MARKUP}' >&2; sleep 600` } });
  await app.visit(`tasks/${id}`);
  await app.region("When it runs").getByText(MARKUP, { exact: true }).waitFor();
  await app.audit();
});

test("a task whose trigger is gone says that its home folder stays closed", async ({ app, host }) => {
  const triggers = { command: "echo news; sleep 600", folder: null, webhook: false, each: false };
  const { id } = await host.task("true", { triggers });
  await until("its run", async () => (await host.call("taskrun.list")).items.length > 0);
  await host.call("task.update", { id, triggers: { ...triggers, command: null } });
  await app.visit(`tasks/${id}`);
  await app.text("None. It runs when you start it.").waitFor();
  await app.region("Details").getByText("none of your home folder").waitFor();
});

test("the history pages, and keeps the owner's place when there is news", async ({ app, host }) => {
  const { task, send } = await hooked(host, { triggers: { webhook: true, each: true } });
  for (let n = 1; n <= 12; n++) await send(`letter ${n}.`);
  await until("the runs", async () => {
    const { items } = await host.call("taskrun.list", { task_id: task.id });
    return items.filter((run) => run.state === "succeeded").length === 12;
  });
  await app.visit(`tasks/${task.id}`);
  const history = app.region("Slots and events");
  await history.getByRole("button", { name: "Show more" }).click();
  await history.getByText("letter 1.").waitFor();
  await send("letter 13.");
  await app.button("Show latest").click();
  await history.getByText("letter 13.").waitFor();
});

test("a queued run says why it waits, and one that times out backs its task off", async ({ app, host }) => {
  await host.call("settings.update", { max_parallel: 1 });
  const first = await host.reaches(await host.run(gate("go")), "running");
  const task = await host.task(gate("never"), { limits: { timeout_seconds: 1 }, schedule: { times: [inSeconds(2)] } });
  const run = await until("its run", async () => (await host.call("taskrun.list", { task_id: task.id })).items[0]);
  await app.visit(`runs/${run.id}`);
  await app.region("Waiting to start").waitFor();
  await app.audit();
  host.put(first, "go");
  await app.region("It ran out of time").getByRole("link", { name: "the task's limits" }).waitFor();
  await app.visit(`tasks/${task.id}`);
  await app.text("Its last unattended run failed.").waitFor();
  await app.audit();
});

test("an expired sign-in pauses the agent, says how to mend it, and resumes on request", async ({
  app,
  host,
  model,
}) => {
  host.setAgents(agentsToml(model.url).replace(/^ANTHROPIC_API_KEY = .*/m, ""));
  await host.task("Say hello", { agent: "claude", schedule: { times: [inSeconds(2)] } });
  const alert = app.region("Needs you").getByRole("group", { name: "Sign-in needed" });
  await alert.locator(".copyable").getByText("palfrey agents login claude").waitFor();
  await app.audit();
  host.setAgents(agentsToml(model.url));
  model.replace([{ text: "Hello.", repeat: true }]);
  await app.button("Resume").click();
  await alert.waitFor({ state: "detached" });
  expect((await host.call("host.info")).alerts).toEqual([]);
});

test("a run that meets a usage limit says when it resumes", async ({ app, host, model }) => {
  host.setAgents(agentsToml(model.url));
  model.replace([{ fail: "usage-limit", repeat: true }]);
  await host.run("Review the commits", { agent: "codex" });
  await app.link(/Review the commits.*Resumes/).click();
  await app.region("Usage limit reached").getByText("The run resumes by itself at").waitFor();
  await app.audit();
});

test("limits and upkeep reach the host, and retention asks first", async ({ app, host }) => {
  await app.tab("Settings");
  await app.field("Runs at once").fill("0");
  await app.alert("Runs at once").waitFor();
  const typed = { "Runs at once": "2", "Hours to confirm": "0.5", "Minutes a run": "90", "Runs a day": "50" };
  for (const [name, value] of Object.entries(typed)) await app.field(name).fill(value);
  await app.field("Days to keep runs").fill("30");
  await app.field("Keep awake").click();
  await app.button("Save changes").click();
  await app.heading("Delete older runs?").waitFor();
  await app.audit();
  await app.button("Cancel").click();
  expect(await host.call("settings.get")).toMatchObject({ keep_days: 0, keep_awake: true });
  await app.button("Save changes").click();
  await app.button("Save and delete").click();
  await app.button("Save changes").waitFor({ state: "detached" });
  expect(await host.call("settings.get")).toMatchObject({
    max_parallel: 2,
    confirm_seconds: 1800,
    limits: { timeout_seconds: 5400, daily_runs: 50, daily_tokens: null, daily_cost_usd: null },
    keep_days: 30,
    keep_awake: false,
  });
});

test("usage shows each task's spend, and an unknown cost as unknown", async ({ app, host, model }) => {
  await app.tab("Settings");
  await app.link("See usage").click();
  await app.heading("Nothing used in these days").waitFor();
  host.setAgents(SHELL_AGENT + agentsToml(model.url));
  model.replace([{ text: "Done." }]);
  for (const [title, agent] of Object.entries({ Priced: "claude", Unpriced: "shell" })) {
    const { id } = await host.task("echo done", { title, agent });
    await host.reaches(await host.call("task.run", { id }), "succeeded");
  }
  await app.page.getByRole("radio", { name: "7 days" }).check();
  const cells = (name) => app.page.getByRole("row", { name }).getByRole("cell").allInnerTexts();
  await expect.poll(() => cells(/^Unpriced/)).toEqual(["Unknown", "Unknown", "1", expect.stringMatching(/B$/)]);
  expect((await cells(/^Priced/))[0]).toMatch(/\$0\.\d*[1-9]/);
  await app.text("At least").waitFor();
  await app.page.getByRole("img", { name: /^Cost by day.*unknown/ }).waitFor();
  expect(await app.page.locator(".chart-day").count()).toBe(7);
  await app.text("As a table").click();
  await app.audit();
  await app.page.getByRole("radio", { name: "Runs" }).check();
  await app.page.getByRole("img", { name: /^Runs by day.*The most was 2/ }).waitFor();
  await app.link(/^Priced/).click();
  await app.heading("Priced").waitFor();
});
