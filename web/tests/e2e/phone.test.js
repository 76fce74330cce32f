// A linked browser as the phone: lending, consent, the transcript, the activity list, and a task's grants and triggers.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { DESKTOP, PHONE } from "./support/browser.js";
import { test } from "./support/fixtures.js";
import { tool } from "./support/host.js";

const HERE = { latitude: 52.52, longitude: 13.405, accuracy: 12 };
const PLACED = { locale: "de-DE", timezoneId: "Asia/Kolkata", permissions: ["geolocation"], geolocation: HERE };
const SMS = { to: "+12025550123", body: "**Late** & <b>sorry</b>\n```\n[x](https://example.com)" };

const switchOf = (app, name) => app.page.getByRole("switch", { name, exact: true });
const allowing = (...allow) => ({ agent_options: { model: null, ask_permission: false, allow } });

async function linked({ host, relay, open }, names, device = PHONE) {
  await relay.enrol(host);
  const app = await open({ ...device, ...PLACED });
  await app.pair();
  await app.button("Use this device").waitFor();
  await app.audit();
  await app.button("Use this device").click();
  await app.text(/^Connected$/).waitFor();
  await app.text("Nothing yet").waitFor();
  for (const name of names) await switchOf(app, name).click();
  await expect.poll(async () => (await host.call("phone.get")).offer.capabilities.length).toBe(names.length);
  app.visit = (route) => app.page.goto(`${relay.url}/#/${route}`);
  return app;
}

/** What a run that has the grant is told. */
async function use(host, name, input = {}, grant = name) {
  const run = await host.run(`${tool(name, input)} > told 2>&1; true`, allowing(grant));
  return readFileSync(join((await host.reaches(run, "succeeded")).dir, "told"), "utf8");
}

test("a browser lends only what is switched on, and every call is listed", async ({ host, relay, open }) => {
  expect(await use(host, "read-battery")).toContain("no linked phone");
  const app = await linked({ host, relay, open }, ["Location", "Battery", "Contacts", "Alarm"]);
  expect((await host.call("phone.get")).offer).toMatchObject({ platform: "browser", region: null });
  await app.page.evaluate(() => scrollTo(0, 0));
  await app.audit();
  const place = JSON.parse(await use(host, "device-geolocation"));
  expect(place).toMatchObject({ ...HERE, via: "browser", timestamp: expect.stringMatching(/\+05:30$/) });
  expect(JSON.parse(await use(host, "read-battery")).level).toBeTypeOf("number");
  expect(await use(host, "read-contacts")).toContain("It takes the Android app");
  expect(await use(host, "send-email", { to: "ann@example.com" })).toContain("switched off");

  expect(JSON.parse(await use(host, "send-alarm", { title: "The site is down", description: "Since 03:12" })).ok).toBe(
    true,
  );
  await app.page.getByRole("alertdialog").getByText("Since 03:12").waitFor();
  await app.audit();
  await app.button("Stop the alarm").click();
  await app.page.getByRole("alertdialog").waitFor({ state: "detached" });

  const rows = app.region("Activity").getByRole("listitem");
  await expect.poll(() => rows.count()).toBe(6);
  await rows.last().scrollIntoViewIfNeeded();
  await app.audit();
  await rows.filter({ hasText: "No linked phone" }).getByRole("link").click();
  await app.page.locator(".phone-call", { hasText: "This host has no linked phone." }).waitFor();
  await app.audit();
  await app.link("Set up the phone").click();

  await switchOf(app, "Battery").click();
  await app.page.reload();
  await app.text("Location, Contacts, Alarm").waitFor();
  expect(await use(host, "read-battery")).toContain("switched off");
  const calls = Array.from({ length: 15 }, () => tool("read-battery", {})).join("; ");
  await host.reaches(await host.run(`${calls}; true`), "succeeded");
  await expect.poll(() => rows.count()).toBe(20);
  await app.button("Show more").click();
  await expect.poll(() => rows.count()).toBe(22);
});

test("a browser's switches work while the host is away, and it doesn't claim to be connected", async ({
  host,
  relay,
  open,
}) => {
  const app = await linked({ host, relay, open }, ["Alarm", "Battery", "Email drafts"]);
  await host.kill();
  await app.region("Linked phone").getByText("Not connected").waitFor();
  await switchOf(app, "Alarm").click();
  await app.page.evaluate(() => scrollTo(0, 0));
  await app.audit();
  await app.page.reload();
  await switchOf(app, "Battery").click();
  await app.audit();
  await host.start();
  await app.text(/^Connected$/).waitFor();
  await expect.poll(async () => (await host.call("phone.get")).offer.capabilities).toEqual(["email"]);
});

test("a run leads to its own draft, for as long as this browser has it", async ({ host, relay, open }) => {
  const app = await linked({ host, relay, open }, ["Send SMS"]);
  for (const body of ["One", "Two", "Three"]) {
    await use(host, "send-sms-message", { to: SMS.to, body }, `send-sms-message:${SMS.to}`);
  }
  const run = await host.run(tool("send-sms-message", { to: "+1 (202) 555-0123", body: "Four" }));
  await app.visit(`runs/${run.id}`);
  await app.button("Allow once").click();
  await app.link("Open the draft").waitFor();
  await app.audit();
  await app.link("Open the draft").click();
  const draft = app.page.locator(".draft:focus", { hasText: "Four" });
  const { y, height } = await draft.boundingBox();
  expect(y + height).toBeLessThan(PHONE.viewport.height);
  await app.audit();
  await draft.getByRole("button", { name: "Discard" }).click();
  await app.page.goBack();
  await app.text("Offered as a draft").waitFor();
  expect(await app.link("Open the draft").count()).toBe(0);
});

test("a location is never stored, and isn't given once its switch is off", async ({ host, relay, open }) => {
  const app = await linked({ host, relay, open }, ["Location"]);
  await app.page.evaluate(() => {
    const [store, locate] = [Storage.prototype.setItem, navigator.geolocation.getCurrentPosition];
    window.stored = [];
    Storage.prototype.setItem = function (...given) {
      window.stored.push(...given);
      store.apply(this, given);
    };
    navigator.geolocation.getCurrentPosition = (...given) => {
      window.fix = () => {
        window.fix = undefined;
        locate.apply(navigator.geolocation, given);
      };
    };
  });
  const locate = async (meanwhile) => {
    const told = use(host, "device-geolocation");
    await expect.poll(() => app.page.evaluate(() => window.fix !== undefined)).toBe(true);
    await meanwhile?.();
    await app.page.evaluate(() => window.fix());
    return told;
  };
  expect(JSON.parse(await locate())).toMatchObject(HERE);
  expect(await locate(() => switchOf(app, "Location").click())).toContain("switched off");
  const stored = (await app.page.evaluate(() => window.stored)).join();
  expect(stored).toContain("lent.switches");
  expect(stored).not.toMatch(/started|latitude/);
});

test.for([
  ["phone", PHONE],
  ["desktop", DESKTOP],
])(
  "on a %s an SMS is shown first, as text, and becomes a draft that outlasts a reload",
  async ([, device], { host, relay, open }) => {
    const app = await linked({ host, relay, open }, ["Send SMS", "Calendar"], device);
    await app.audit();
    const other = { to: "+12025550124", body: "Hello" };
    const run = await host.run(`${tool("send-sms-message", SMS)}; ${tool("send-sms-message", other)}; true`, {
      title: "Tell Ann",
    });
    await app.visit("");
    await app.link("May it send an SMS to +12025550123?").click();
    const card = app.region("Use your phone?");
    expect(await card.locator("pre").innerText()).toBe(SMS.body);
    await card.getByText("allows any text to this number").waitFor();
    await app.audit();
    await card.getByRole("button", { name: "Always" }).click();
    await card.getByText(other.to).waitFor();
    await card.getByRole("button", { name: "Deny" }).click();
    await host.reaches(run, "succeeded");
    const calls = app.page.locator(".phone-call");
    await calls.filter({ hasText: "Denied" }).filter({ hasText: other.to }).waitFor();
    expect(await calls.filter({ hasText: "Offered as a draft" }).locator(".verbatim").innerText()).toBe(SMS.body);
    await app.audit();
    const task = await host.call("task.get", { id: run.task_id });
    expect(task.agent_options.allow).toEqual([`send-sms-message:${SMS.to}`]);

    const event = {
      title: "Dentist, again",
      startTime: "2027-04-20T09:00:00+02:00",
      endTime: "2027-04-20T10:00:00+02:00",
    };
    expect(JSON.parse(await use(host, "create-calendar-event", event)).draft).toBe(true);
    await app.visit("");
    await app.page.reload();
    const link = await app.link("Open in Messages").getAttribute("href");
    expect(link).toBe(`sms:${SMS.to}?&body=${encodeURIComponent(SMS.body)}`);
    await app.audit();
    const [download] = await Promise.all([app.page.waitForEvent("download"), app.button("Add to calendar").click()]);
    expect(readFileSync(await download.path(), "utf8")).toMatch(
      /DTSTART:20270420T070000Z\r\n.*SUMMARY:Dentist\\, again/s,
    );
    await app.button("Done").click();
    await app.button("Discard").click();
    await app.region("Drafts").waitFor({ state: "detached" });
  },
);

test("of two tabs only one acts, and one that slept through its leave doesn't", async ({ host, relay, open }) => {
  const app = await linked({ host, relay, open }, ["Alarm"]);
  const second = await app.page.context().newPage();
  await second.goto(app.page.url());
  await second.getByText("Connected", { exact: true }).waitFor();
  await use(host, "send-alarm", { title: "Once" });
  const ringing = async () =>
    (await Promise.all([app.page, second].map((page) => page.getByRole("alertdialog").count()))).sort();
  await expect.poll(ringing).toEqual([0, 1]);
  await second.close();

  await app.page.reload();
  await app.text(/^Connected$/).waitFor();
  // The device sleeps for an hour between the host's leave and the act.
  await app.page.evaluate(() => {
    const [request, now] = [navigator.locks.request.bind(navigator.locks), Date.now];
    navigator.locks.request = (...given) => {
      Date.now = () => now() + 3_600_000;
      return request(...given);
    };
  });
  expect(await use(host, "send-alarm", { title: "Late" })).toContain("too late");
  expect(await app.page.getByRole("alertdialog").count()).toBe(0);
});

test.for([
  ["phone", PHONE],
  ["desktop", DESKTOP],
])(
  "on a %s the editor grants ahead, and warns before a triggered task gets the phone's data",
  async ([, device], { host, open }) => {
    const app = await open(device);
    await app.signIn();
    await app.visit("tasks/new");
    await app.field("Prompt").fill("Answer my messages");
    await app.field("Agent").selectOption("shell");
    await app.unfold("Phone");
    for (const name of ["Read your calendar", "Ring an alarm"]) await switchOf(app, name).click();
    await app.field("Send SMS to").fill(" +12025550123\n\n");
    await app.unfold("Event triggers");
    for (const name of ["Incoming SMS", "Phone notifications"]) await switchOf(app, name).click();
    await app.field("Senders").fill("+1 202 555 0123\nMy Bank");
    for (const event of ["SMS", "notification"]) {
      await app.text(`No ${event} can start this task yet. No phone is linked`).waitFor();
    }
    await app.audit();
    expect(await switchOf(app, "Read your calendar").isChecked()).toBe(false);
    await switchOf(app, "Read your contacts").click();
    await app.page.getByRole("dialog").getByRole("button", { name: "Cancel" }).click();
    await switchOf(app, "Read your calendar").click();
    await app.page.getByRole("dialog").getByText("send what it reads anywhere").waitFor();
    await app.audit();
    await app.button("Allow anyway").click();
    await app.text("Even in runs that outside text can reach.").waitFor();
    await app.audit();
    await app.button("Save task").click();
    await app.text("From +1 202 555 0123, My Bank").waitFor();
    await app.region("No SMS or notification can start this task").getByText("No phone is linked").waitFor();
    await app.audit();
    await app.text("Send SMS to +12025550123").scrollIntoViewIfNeeded();
    await app.audit();
    const [{ id }] = (await host.call("task.list")).items;
    const { triggers, agent_options } = await host.call("task.get", { id });
    expect(triggers).toMatchObject({ sms: ["+1 202 555 0123", "My Bank"], notification: [] });
    expect(agent_options.allow).toEqual(["send-alarm", "send-sms-message:+12025550123", "read-calendar:triggered"]);

    await app.visit("");
    await app.field("Agent").selectOption("shell");
    await app.button("Options").click();
    await app.unfold("Phone");
    await switchOf(app, "Read your location").click();
    await app.audit();
    await app.button("Done").click();
    await app.start("true");
    const { task_id } = await app.shownRun();
    expect((await host.call("task.get", { id: task_id })).agent_options.allow).toEqual(["device-geolocation"]);
  },
);

test("an invitation links its client, which the host's own browser sees and can undo", async ({
  app,
  host,
  relay,
  open,
}) => {
  await relay.enrol(host);
  await app.visit("settings");
  await app.link("Let agents use your phone").scrollIntoViewIfNeeded();
  await app.audit();
  await app.link("Let agents use your phone").click();
  await app.text("No phone is linked").waitFor();
  await app.audit();
  await app.button("Pair a phone").click();
  const link = await app.page.getByRole("dialog").getByText("#pair=").innerText();
  await app.audit();
  const phone = await open();
  phone.origins.push(relay.url);
  await phone.page.goto(link);
  await phone.button("Pair").click();
  await phone.button("Choose what it lends").click();
  await app.button("Done").click();
  await switchOf(phone, "Email drafts").click();
  await app.region("Linked phone").getByText("Email drafts").waitFor();
  expect(await app.region("This device lends").count()).toBe(0);
  await app.button("Unlink").click();
  await phone.region("This device lends").waitFor({ state: "detached" });
  await app.text("No phone is linked").waitFor();
});

test("the local network's switch says why its port can't be opened, and asks before it closes the only way in", async ({
  app,
  host,
}) => {
  // The daemon's own port is taken, so nothing opens beyond loopback.
  await host.call("settings.update", { lan_port: Number(host.port) });
  await app.visit("settings/phone");
  await switchOf(app, "Connect over the local network").click();
  await app.region("Local network").getByRole("alert").waitFor();
  expect((await host.call("settings.get")).lan).toBe(true);
  await app.audit();
  await app.visit("settings");
  await app.region("This host").getByText("the Android app on the local network").scrollIntoViewIfNeeded();
  await app.region("This host").locator(".complaint").waitFor();
  await app.audit();

  await app.visit("settings/phone");
  await switchOf(app, "Connect over the local network").click();
  await app.page.getByRole("dialog").getByText("Only the host can undo this").waitFor();
  await app.audit();
  await app.button("Cancel").click();
  expect((await host.call("settings.get")).lan).toBe(true);
  await switchOf(app, "Connect over the local network").click();
  await app.button("Switch off").click();
  await app.page.getByRole("dialog").waitFor({ state: "hidden" });
  expect((await host.call("settings.get")).lan).toBe(false);
  await app.visit("settings");
  await app.text("From the host only").waitFor();
});

test("with a relay, the local network is switched off at once", async ({ app, host, relay }) => {
  await relay.enrol(host);
  await host.call("settings.update", { lan_port: Number(host.port), lan: true });
  await app.visit("settings");
  await app.region("This host").getByText(relay.url).first().waitFor();
  await app.visit("settings/phone");
  await app.page.getByRole("switch", { name: "Connect over the local network", checked: true }).click();
  await expect.poll(async () => (await host.call("settings.get")).lan).toBe(false);
});
