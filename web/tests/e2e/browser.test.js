// The agents' browser: questions about secrets, its page, saved passwords and a task's grants.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { test } from "./support/fixtures.js";
import { gate } from "./support/host.js";
import { tapLine } from "./support/line.js";
import { Shelf } from "./support/shelf.js";
import { CORE, PASSWORD } from "./support/site.js";
import { formsOf, framesOf, keptBy } from "./support/traces.js";

const switchOf = (app, name) => app.page.getByRole("switch", { name, exact: true });
const save = (host, origin, username, secret) => host.call("passwords.add", { origin, username, secret });
const logins = async (host) => (await host.call("passwords.list")).items;
const leaks = (text) => formsOf(CORE).filter((form) => text.includes(form));

/** No part of it lies outside the screen, or is clipped by what it is in. */
function isWhole(locator) {
  return locator.evaluate((element) => {
    const { right, bottom } = element.getBoundingClientRect();
    const around = element.closest(".row-gist, dd").getBoundingClientRect();
    return right <= innerWidth && bottom <= around.bottom + 2;
  });
}

test("a password typed on a paired phone signs in, and stays out of its storage and the relay's sight", async ({
  host,
  site,
  relay,
  hop,
  open,
}) => {
  await relay.enrol(host);
  const app = await open();
  const frames = framesOf(app.page);
  await app.pair(host, hop.url);
  const bank = site.at("bank");
  const run = await host.run(site.errand(`b open ${bank}`, `fill ${bank} Password`), { title: "Get the statement" });
  await app.link(`It needs your password at ${bank} as ann`).click();
  const card = app.region("It needs a password");
  await card.getByText("That address is on this machine").waitFor();
  await app.region("Browser").getByRole("img").waitFor();
  expect(await app.field("Message").count()).toBe(0);
  expect(await switchOf(app, "Save for next time").isChecked()).toBe(true);
  const field = app.field("Password");
  expect(await field.evaluate(({ type, autocomplete, form }) => [type, autocomplete, form])).toEqual([
    "password",
    "one-time-code",
    null,
  ]);
  await field.fill("typed while offline");
  await app.audit();

  hop.cut();
  await app.text("can't be reached").waitFor();
  await field.press("Enter");
  await app.alert("Not sent: there is no connection").waitFor();
  await app.audit();
  expect(await keptBy(app)).not.toContain("typed while offline");
  await hop.mend(app.page);
  await app.text("can't be reached").waitFor({ state: "detached" });
  await field.fill(PASSWORD);
  await app.button("Fill it in").click();
  await host.reaches(run, "succeeded");
  await app.text(`Filled in the password at ${bank} as ann.`).waitFor();
  await app.field("Message").waitFor();
  await app.audit();

  expect((await site.heard()).filter((request) => request.includes("/in"))).toEqual([`bank.localhost/in ${PASSWORD}`]);
  expect(await logins(host)).toEqual([{ origin: bank, username: "ann" }]);
  const kept = await keptBy(app);
  expect(kept).toContain("indexedDB");
  expect(leaks(kept)).toEqual([]);
  expect(Buffer.concat(frames).includes("PUB ")).toBe(true);
  expect(leaks(Buffer.concat([...frames, ...hop.recording]))).toEqual([]);
});

test("the inbox shows a look-alike whole, and takes a denial, a code and a saved login's choices", async ({
  app,
  host,
  site,
}) => {
  const [bank, fake] = [site.at("bank"), site.at(`bank.localhost.${"secure-sign-in-".repeat(4)}x.evil`)];
  await save(host, bank, "ann", "an old one");
  const errand = site.errand(
    ...[`b open ${fake}`, `fill ${fake} Password`, `b goto ${bank}/code`, `fill ${bank} Digit`],
    ...[`b goto ${bank}`, `fill ${bank} Password`, `b goto ${bank}/app`, `fill ${bank} Password`],
  );
  const run = await host.run(errand, { title: "Pay the bill" });
  const sheet = app.page.getByRole("dialog");
  const answer = async (words) => {
    await app.link(words).waitFor();
    await app.button("Answer Pay the bill").click();
  };
  expect(await isWhole(app.link("Pay the bill").getByText(fake))).toBe(true);
  await app.audit();
  await answer(fake);
  await sheet.getByText(`This is not ${bank}`).waitFor();
  expect(await isWhole(sheet.getByText(fake))).toBe(true);
  await app.audit();
  await app.button("Deny").click();

  await answer("It needs your code");
  expect(await app.field("Code").getAttribute("inputmode")).toBe("numeric");
  expect(await switchOf(app, "Save for next time").count()).toBe(0);
  await app.field("Code").fill("902817");
  await app.audit();
  await app.field("Code").press("Enter");

  await answer("May it use your saved password");
  await app.button("Type another password").click();
  await app.field("Password").fill(PASSWORD);
  expect(await switchOf(app, "Save for next time").isChecked()).toBe(false);
  await app.audit();
  await app.button("Fill it in").click();
  await sheet.waitFor({ state: "detached" });

  await app.link("May it use your saved password").click();
  await app.region("Use your saved password?").waitFor();
  await app.audit();
  await app.button("Always for this task").click();
  await host.reaches(run, "succeeded");
  await expect.poll(() => app.page.locator(".filled").count()).toBe(4);
  await app.text(`Did not fill in the password at ${fake} as ann. The owner said no.`).scrollIntoViewIfNeeded();
  await app.audit();
  expect((await site.heard()).filter((request) => request.includes(" "))).toEqual([
    "bank.localhost/sent 902817",
    `bank.localhost/in ${PASSWORD}`,
    "bank.localhost/in an old one",
  ]);
  expect((await host.call("task.get", { id: run.task_id })).agent_options.allow).toEqual([`fill-password:${bank} ann`]);
  expect(leaks(await keptBy(app))).toEqual([]);
});

test("the page is fetched only while it shows, and a reply that meets a password's question is erased", async ({
  host,
  site,
  open,
}) => {
  const app = await open();
  const line = await tapLine(app.page);
  await app.signIn();
  const [bank, title] = [site.at("bank"), "<b>Bills</b>"];
  const clock = "data:text/html,<h1 id=n></h1><script>setInterval(()=>n.innerText=Date.now(),9)</script>";
  const run = await app.watch(
    site.errand(
      ...[`b open '${clock}'`, gate("one"), `b goto '${bank}/echo?password=${title}'`],
      ...[gate("two"), `b goto ${bank}`, `fill ${bank} Password`],
    ),
    { title: "Look around" },
  );
  const panel = app.region("Browser");
  const picture = () => panel.getByRole("img").getAttribute("src");
  const fetches = () => line.sent.filter(({ method }) => method === "taskrun.page").length;
  const first = await picture();
  await app.button("Refresh the picture").click();
  await expect.poll(picture).not.toBe(first);
  await app.button("Enlarge the picture").click();
  const large = app.page.getByRole("dialog").getByRole("img");
  expect((await large.boundingBox()).width).toBeGreaterThan(1000);
  await app.audit();
  await app.button("Close").click();

  await app.unfold("Browser");
  await panel.getByRole("img").waitFor({ state: "detached" });
  const before = fetches();
  host.put(run, "one");
  await panel.getByText(title).waitFor();
  expect(fetches()).toBe(before);
  await app.unfold("Browser");
  await panel.getByRole("img").waitFor();
  await panel.getByText(`${bank}/echo`).waitFor();
  expect(fetches()).toBe(before + 1);
  await app.audit();

  await line.cut();
  await app.send(`It is ${CORE}`);
  await app.text("Pending until the host is back.").waitFor();
  expect(leaks(await keptBy(app))).toContain(CORE);
  host.put(run, "two");
  await host.reaches(run, "needs-input");
  await line.mend();
  await app.alert("this browser has not kept it").waitFor();
  await app.region("It needs a password").waitFor();
  expect(leaks(await keptBy(app))).toEqual([]);
  await app.audit();
  await app.button("Dismiss").click();
  await app.button("Deny").click();
  await host.reaches(run, "succeeded");
  await app.button("Refresh the picture").waitFor({ state: "detached" });
  expect(await app.field("Message").inputValue()).toBe("");
  expect(leaks((await host.messages(run)).join())).toEqual([]);
  await app.page.reload();
  await app.unfold("Browser");
  await panel.getByRole("img").waitFor();
});

test("a task is granted a login ahead, with a warning for a trigger, and is signed out", async ({
  app,
  host,
  site,
}) => {
  const bank = site.at("bank");
  await save(host, bank, "ann", PASSWORD);
  await save(host, "shop.example", "bob", "x");
  await app.visit("tasks/new");
  await app.field("Prompt").fill(site.errand(`b open ${bank}`, `fill ${bank} Password`));
  await app.field("Title").fill("Get the statement");
  await app.unfold("Saved logins");
  await switchOf(app, "Every saved login").click();
  await app.page.locator("summary", { hasText: "Every saved login" }).waitFor();
  await switchOf(app, "Every saved login").click();
  for (const label of [`ann at ${bank}`, "bob at https://shop.example", "Any username at https://shop.example"]) {
    await app.field("A site or a login").selectOption({ label });
    await app.button("Allow").click();
  }
  await app.button("Remove bob at https://shop.example").click();
  await app.field("Agent").selectOption("shell");
  const warning = app.text("could steer what a run does in your accounts");
  expect(await warning.count()).toBe(0);
  await app.unfold("Event triggers");
  await switchOf(app, "Webhook").click();
  await app.unfold("Event triggers");
  await warning.evaluate((element) => element.scrollIntoView({ block: "center" }));
  await app.audit();
  await app.leave(() => app.button("Save task").click());
  await app.text("Any username at https://shop.example").waitFor();
  await warning.waitFor();
  const [{ id }] = (await host.call("task.list")).items;
  const { allow } = (await host.call("task.get", { id })).agent_options;
  expect(allow).toEqual([`fill-password:${bank} ann`, "fill-password:https://shop.example"]);

  const signIns = async () => {
    await app.leave(() => app.button("Run now").click());
    await host.reaches(await app.shownRun(), "succeeded");
    await app.back();
    return (await site.heard()).filter((request) => request.includes(CORE)).length;
  };
  expect(await signIns()).toBe(1);
  await app.button("Sign out of sites").click();
  await app.audit();
  await app.button("Sign out").click();
  await app.text("It is signed out of every site.").waitFor();
  await app.audit();
  expect(await signIns()).toBe(2);
});

test("passwords are added, paged and deleted, and a damaged vault is an error", async ({ app, host }) => {
  await app.tab("Settings");
  await app.link("Browser and passwords").scrollIntoViewIfNeeded();
  await app.audit();
  await app.link("Browser and passwords").click();
  await app.text("None yet").waitFor();
  await app.text("There is no browser").waitFor();
  await app.audit();
  await app.button("Add password").click();
  await app.field("Site").fill("http://shop.example");
  await app.field("Username").fill("ann");
  await app.field("Password").fill(PASSWORD);
  await app.button("Save password").click();
  await app.alert("is not HTTPS").waitFor();
  await app.audit();
  await app.field("Site").fill("Shop.Example:443/login");
  await app.field("Password").press("Enter");
  await app.button("Delete ann at https://shop.example").waitFor();
  expect(leaks(await keptBy(app))).toEqual([]);

  for (let n = 10; n < 51; n++) await save(host, `a${n}.example`, "bob", "x");
  const rows = app.region("Passwords").getByRole("listitem");
  await app.page.reload();
  await expect.poll(() => rows.count()).toBe(40);
  await app.audit();
  await app.button("Show more").click();
  await app.button("Delete ann at https://shop.example").click();
  await app.audit();
  await app.button("Delete").click();
  await expect.poll(() => rows.count()).toBe(41);
  await expect(host.call("passwords.delete", { origin: "shop.example" })).rejects.toThrow("not-found");

  writeFileSync(join((await host.call("host.info")).data_dir, "passwords.vault"), "damaged");
  await app.page.reload();
  await app.alert("The saved passwords can't be read").waitFor();
  expect(await app.text("None yet").count()).toBe(0);
  await app.audit();
});

test("the browser is installed and updated from the app, and is no agent", async ({ idleHost: host, open }) => {
  const shelf = await new Shelf(join(host.root, "shelf")).start();
  onTestFinished(() => shelf.close());
  host.env.npm_config_registry = shelf.url;
  shelf.publishBrowser("0.1.22");
  await host.start();
  const app = await open();
  await app.signIn();
  await app.visit("settings/browser");
  await app.button("Install the browser").click();
  await app.text("Playwright CLI 0.1.22").waitFor({ timeout: 60_000 });
  expect(await app.text("There is no browser").count()).toBe(0);
  await app.audit();

  shelf.publishBrowser("0.1.23");
  await app.visit("");
  await app.page.reload();
  await app.text("The browser 0.1.23").waitFor();
  expect(await app.field("Agent").innerText()).not.toMatch(/browser|playwright/i);
  await app.button("Update The browser").click();
  await app.text("Updated.").waitFor({ timeout: 60_000 });
  await app.visit("settings/browser");
  await app.text("Playwright CLI 0.1.23").waitFor();
});
