// The page as the Android app shows it, with a stand-in for Java between it and the real daemon.
import { expect, onTestFinished } from "vitest";
import { errand } from "../../src/connection/errand.ts";
import { Android } from "./support/android.js";
import { PHONE } from "./support/browser.js";
import { test } from "./support/fixtures.js";

async function install(open) {
  const app = await open();
  const android = await new Android().start(app);
  onTestFinished(() => android.close());
  await app.heading("Pair with a host").waitFor();
  return { app, android, go: (route) => android.tell({ event: "open", hash: `#/${route}` }) };
}

const switchOf = (app, name) => app.page.getByRole("switch", { name, exact: true });

test("the app pairs by a pasted link, lends through Java, saves a file, resumes and forgets", async ({
  host,
  relay,
  open,
}) => {
  await relay.enrol(host);
  const { app, android, go } = await install(open);
  await app.audit();
  await app.field("Link or code").fill((await host.cli("pair")).link);
  await app.button("Pair").click();
  await app.button("Use this device").click();
  await switchOf(app, "Send SMS").click();
  await app.text("Android hasn't granted this.").waitFor();
  await app.button("Open Restricted settings").scrollIntoViewIfNeeded();
  await app.audit();
  await app.button("Open Restricted settings").click();
  await expect.poll(() => [[...android.switches], android.guided]).toEqual([["sms-send"], ["restricted-settings"]]);
  android.granted.add("sms-send");
  await android.tell({ event: "changed" });
  await app.text("Android hasn't granted this.").waitFor({ state: "detached" });

  const run = await host.reaches(await host.run("printf 'héllo' > note.txt"), "succeeded");
  await android.tell({ event: "lost", line: [...android.lines.keys()][0], trouble: "away" });
  await go(`runs/${run.id}/file?path=note.txt`);
  await app.text("héllo").waitFor();
  await app.page.getByRole("button", { name: "Download" }).click();
  const data = Buffer.from("héllo").toString("base64");
  await expect.poll(() => android.saved).toEqual([{ name: "note.txt", type: "application/octet-stream", data }]);

  await go("tasks/new");
  await app.unfold("Event triggers");
  await switchOf(app, "Phone notifications").click();
  await app.field("Add an app").selectOption({ label: "Chat" });
  await expect.poll(() => app.field("Apps").inputValue()).toBe("org.example.chat");
  expect(await app.field("Add an app").inputValue()).toBe("");

  await app.field("Prompt").fill("true");
  await app.field("Agent").selectOption("shell");
  await app.button("Save task").click();
  await app.text("Notifications of org.example.chat").waitFor();
  const lend = (...capabilities) =>
    errand([...android.pairings.values()][0], (connection) =>
      connection.call("phone.offer", { offer: { platform: "android", capabilities, region: null } }),
    );
  const warning = app.region("No notification can start this task");
  await lend("sms-read");
  await warning.getByText("“Notifications” is switched off").waitFor();
  await app.audit();
  await lend("notifications");
  await warning.waitFor({ state: "detached" });
  const at = new Date().toISOString();
  const events = [
    { seq: 1, at, kind: "notification", package: "org.example.chat", app: "Chat", title: "Ann", text: "Lunch?" },
  ];
  await errand([...android.pairings.values()][0], (connection) => connection.call("phone.report", { events }));
  await app
    .region("Slots and events")
    .getByRole("link", { name: /Ran: 1 event.*Notification/s })
    .click();
  await app.unfold("Events");
  await app.page.locator(".events li", { hasText: /^Notification.*Lunch\?/s }).waitFor();
  await app.audit();

  await go("settings");
  await app.region("Hosts").getByText("Relay").scrollIntoViewIfNeeded();
  await app.audit();
  const relayed = app.region("Hosts").getByText(new URL(relay.url).host);
  await relayed.waitFor();
  android.isNearby = true;
  await android.tell({ event: "changed" });
  await app.region("Hosts").getByText("Local network").waitFor();
  expect(await relayed.count()).toBe(0);
  await app.audit();
  expect(android.sent.filter(({ type, method }) => type === "attend" || method === "phone.offer")).toEqual([]);
  expect(await app.page.evaluate(() => navigator.serviceWorker.getRegistrations())).toEqual([]);
  await app.region("Hosts").getByRole("button", { name: "Forget" }).click();
  await app.button("Forget").click();
  await app.heading("Pair with a host").waitFor();
  await expect.poll(() => android.pairings.size).toBe(0);
  expect((await host.cli("clients")).items.filter(({ kind }) => kind === "paired")).toEqual([]);
});

test("the app's switches work while the host is away", async ({ host, relay, open }) => {
  await relay.enrol(host);
  const { app, android, go } = await install(open);
  await app.field("Link or code").fill((await host.cli("pair")).link);
  await app.button("Pair").click();
  await app.button("Use this device").click();
  await switchOf(app, "Location").click();
  await app.text("This device's connection").waitFor();
  await host.kill();
  await app.text("Its switches work without the host.").waitFor();
  expect(await app.text("This device's connection").count()).toBe(0);

  await go("settings");
  await app.heading("Settings").waitFor();
  await app.page.reload();
  await app.text("This will load when the host is back").waitFor();
  await app.audit();
  await app.link("Let agents use your phone").click();
  await app.page.getByRole("switch", { name: "Location", checked: true }).click();
  await expect.poll(() => [...android.switches]).toEqual([]);
  await app.audit();
});

test("a link from outside asks first, Java signs approvals, and a second port is ignored", async ({
  host,
  relay,
  shop,
  open,
}) => {
  await relay.enrol(host);
  const { code, address, link, client } = await host.cli("pair");
  const browser = await open({ ...PHONE, userAgent: "Mozilla/5.0 (Linux; Android 14) Chrome/140.0 Mobile" });
  browser.origins.push(relay.url);
  await browser.page.goto(link);
  const handed = new URL(await browser.link("Open in the Android app").getAttribute("href"));
  expect(handed.href).toBe(`palfrey://app/#pair=${code.replace("-", "")}&at=${encodeURIComponent(address)}`);
  await browser.audit();

  const { app, android, go } = await install(open);
  await app.page.evaluate(() =>
    dispatchEvent(new MessageEvent("message", { data: "palfrey-bridge", ports: [new MessageChannel().port2] })),
  );
  await android.tell({ event: "open", hash: handed.hash });
  await app.heading("Pair with this host?").waitFor();
  expect(android.pairings.size).toBe(0);
  await app.button("Pair").click();
  await app.button("Not now").click();

  const item = await shop.build("Add a note", "echo hello > note.txt");
  await go(`work/${item.id}?project=${encodeURIComponent(item.project)}`);
  await app.page.getByRole("button", { name: /^Approve/ }).click();
  await expect.poll(async () => JSON.stringify((await host.call("work.get", item)).completion)).toContain(client);

  await host.call("clients.revoke", { id: client });
  await app.alert("has revoked this device").waitFor();
  await expect.poll(() => android.pairings.size).toBe(0);
});
