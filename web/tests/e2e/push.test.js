// Pushes from real hosts: the subscription, what the worker shows, and its buttons.
import { expect } from "vitest";
import { test } from "./support/fixtures.js";
import { Tray } from "./support/push.js";
import { Repository } from "./support/repository.js";

async function subscribed({ hosts, relay, pushes, open }, paths) {
  const app = await open();
  await pushes.serve(app.page.context(), paths);
  for (const host of hosts) {
    await host.start();
    await relay.enrol(host);
    await app.pair(host);
  }
  await app.tab("Settings");
  await app.page.getByRole("switch", { name: "Push to this device" }).click();
  for (const host of hosts) await expect.poll(() => endpointAt(host)).toBeTruthy();
  return app;
}

const endpointAt = async (host) =>
  (await host.cli("clients")).items.find(({ kind }) => kind === "paired").push?.endpoint;

test("hosts share one key, an expired subscription is renewed, and a forgotten host is shut out", async ({
  idleHost: host,
  otherHost,
  relay,
  pushes,
  open,
}) => {
  const app = await subscribed({ hosts: [host, otherHost], relay, pushes, open }, ["gone", "apple"]);
  const { page } = app;
  expect(await endpointAt(host)).toBe(await endpointAt(otherHost));
  await app.button("Send a test").click();
  const { key, status } = await pushes.next("test");
  expect(status).toBe(410);
  await expect.poll(() => endpointAt(otherHost)).toBeNull();
  await page.reload();
  for (const one of [host, otherHost]) await expect.poll(() => endpointAt(one)).toMatch(/apple\/1$/);

  await app.button("Send a test").click();
  expect(await pushes.next("test")).toMatchObject({ status: 403, key });
  await app.region("Clients").locator(".complaint").waitFor();
  await app.region("Clients").scrollIntoViewIfNeeded();
  await app.audit();
  await app.field("Contact for push services").fill("mailto:owner@example.com");
  await app.button("Save contact").click();
  await app.button("Save contact").waitFor({ state: "detached" });
  await app.button("Send a test").click();
  await app.text("The push service took it.").waitFor();
  expect(await pushes.next("test")).toMatchObject({ status: 201, key, subject: "mailto:owner@example.com" });
  await app.audit();

  const { id } = await otherHost.call("host.info");
  await app
    .region("Hosts")
    .getByRole("button", { name: id.slice(0, 4) })
    .click();
  await app.button("Forget").click();
  await expect.poll(() => endpointAt(host)).toMatch(/well\/2$/);
  await app.tab("Settings");
  await app.button("Send a test").click();
  expect((await pushes.next("test")).key).not.toBe(key);
  await page.getByRole("switch", { name: "Push to this device" }).click();
  await expect.poll(() => endpointAt(host)).toBeUndefined();
});

test("every push shows, and a confirmation's buttons work once with no page open", async ({
  idleHost: host,
  relay,
  pushes,
  open,
}) => {
  const app = await subscribed({ hosts: [host], relay, pushes, open });
  const tray = await Tray.of(app.page);
  expect((await tray.deliver("{not json", "Palfrey")).body).toContain("Open the app");
  await app.page.goto("about:blank");

  const runs = await Promise.all(
    ["<b>Yes</b>", "No", "Late"].map((title) => host.run("echo done", { title, confirm: true })),
  );
  const notices = [];
  while (notices.length < runs.length) notices.push((await pushes.next("confirmation")).notice);
  const show = (run) => tray.deliver(notices.find(({ about }) => about.id === run.id));
  const [yes, no, late] = runs;
  const shown = await show(yes);
  expect(shown.actions).toEqual(["Confirm", "Abort"]);
  expect(shown.title + shown.body).toContain("<b>Yes</b>");
  await tray.tap(shown, "confirm", 2);
  expect((await host.reaches(yes, "succeeded")).turns).toBe(1);
  await tray.tap(await show(no), "abort");
  await host.reaches(no, "aborted");

  const stale = await show(late);
  await host.call("taskrun.confirm", { run_id: late.id });
  await tray.tap(stale, "abort");
  expect((await tray.shows("Couldn't abort")).body).toContain("no longer waits");
  await host.reaches(late, "succeeded");
});

test("Confirm opens a run that an event started, and what is dealt with leaves the tray", async ({
  idleHost: host,
  relay,
  pushes,
  open,
}) => {
  const app = await subscribed({ hosts: [host], relay, pushes, open });
  const tray = await Tray.of(app.page);
  await host.run("true", { title: "Other", confirm: true });
  const other = await tray.deliver((await pushes.next("confirmation")).notice);
  const task = await host.task("Sort the mail", { confirm: true, triggers: { webhook: true } });
  const { url, secret } = await host.call("task.webhook", { id: task.id });
  await fetch(url, { method: "POST", headers: { authorization: `Bearer ${secret}` }, body: "A stranger's words" });
  const { notice } = await pushes.next("confirmation");
  await tray.tap(await tray.deliver(notice), "confirm");
  await app.region("Start this run?").getByText("A stranger's words").waitFor();
  await host.reaches(notice.about, "needs-confirmation");
  await app.audit();

  await tray.deliver(notice);
  await app.button("Abort").click();
  await expect.poll(() => tray.shown()).toEqual([other]);
});

test("a push for plans opens their item, and leaves the tray only when they are decided", async ({
  idleHost: host,
  relay,
  pushes,
  open,
  idleLinear: linear,
}) => {
  const app = await subscribed({ hosts: [host], relay, pushes, open }, []);
  linear.connect(host);
  const name = await (await new Repository(host).create()).add("Tell the press");
  await host.call("linear.plan", { ...name, wish: { type: "create", team: "ENG" } });
  const { notice } = await pushes.next("approval");
  const tray = await Tray.of(app.page);
  await tray.tap(await tray.deliver(notice));
  await app.page.getByRole("article", { name: "Create an issue in ENG" }).waitFor();
  const shown = await tray.deliver(notice);
  await host.call("work.reject", name);
  await app.region("Rejected").waitFor();
  await app.button("Turn down").click();
  expect(await tray.shown()).toEqual([shown]);
  await app.button("Turn it down").click();
  await expect.poll(() => tray.shown()).toEqual([]);
});
